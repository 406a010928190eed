#include "remote/remote.h"

#include <gmock/gmock.h>

#include <random>

#include "base/files.h"
#include "base/throws.h"
#include "remote/action_result.h"

namespace fatwood {
namespace {

using namespace std::string_literals;

TEST(BlobId, IsTheStandardSha256) {
  EXPECT_EQ(BlobId::to("abc").sha256, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(RemoteAddresses, AreReadWithTheirOptions) {
  const auto remotes = remotes_from({{"FATWOOD_REMOTE",
                                      " /a folder/ | read-only ;; https://me:secret@host/x/|timeout=9|token-variable=T"
                                      "\r\nfile:///third"},
                                     {"FATWOOD_REMOTE_TOKEN", "usual\n"},
                                     {"T", "own"}});
  ASSERT_EQ(remotes.size(), 3);
  EXPECT_TRUE(remotes[0].location == "/a folder" && remotes[0].read_only);
  EXPECT_TRUE(remotes[1].is_url() && !remotes[1].read_only && remotes[1].timeout_seconds == 9);
  EXPECT_TRUE(remotes[1].shown() == "https://host/x" && remotes[1].token == "own");
  EXPECT_EQ(remotes[2].location, "/third");
  EXPECT_EQ(remotes_from({{"FATWOOD_REMOTE", "~/x"}, {"HOME", "/me"}}).at(0).location, "/me/x");
}

// What each remote is sent, as "token" or "password" or both.
Arguments credentials_for(const std::string& list) {
  Arguments sent;
  for (const RemoteAddress& remote :
       remotes_from({{"FATWOOD_REMOTE", list}, {"FATWOOD_REMOTE_TOKEN", "token"}, {"T", "own"}})) {
    sent.push_back(remote.token + (remote.location.find("word") == std::string::npos ? "" : "password"));
  }
  return sent;
}

TEST(RemoteAddresses, GetTheCommonTokenOnlyIfItCanBeForNoOther) {
  EXPECT_EQ(credentials_for("/folder; https://a/x; https://a/y"), Arguments({"", "token", "token"}));
  EXPECT_EQ(credentials_for("https://a; https://b"), Arguments({"", ""}));
  EXPECT_EQ(credentials_for("https://a; https://a:8443"), Arguments({"", ""}));
  EXPECT_EQ(credentials_for("https://a|token-variable=T; https://b"), Arguments({"own", "token"}));
  EXPECT_EQ(credentials_for("https://a|token-variable=FATWOOD_REMOTE_TOKEN; https://b"), Arguments({"token", ""}));
}

TEST(RemoteAddresses, SendNothingInClearBeyondThisMachineUnlessTold) {
  for (const std::string server : {"localhost", "127.0.0.1:80", "[::1]:80", "a|insecure"}) {
    EXPECT_EQ(credentials_for("http://me:word@" + server), Arguments({"tokenpassword"})) << server;
  }
  for (const std::string server : {"a", "127.0.0.1.a", "localhost@a", "a/@localhost", "[::2]"}) {
    EXPECT_EQ(credentials_for("http://me:word@" + server), Arguments({""})) << server;
  }
  EXPECT_THAT(remotes_from({{"FATWOOD_REMOTE", "http://me:word@a"}}).at(0).withheld, testing::HasSubstr("|insecure"));
}

TEST(RemoteAddresses, AreNeverQuotedInAComplaint) {
  for (const char* text :
       {"https://a/?key=hush", "https://a#hush", "me:hush@a", "ftp://me:hush@a", "https://me:hush;x@a",
        "https://me:hush/x@a", "https://me:hush|x@a", "https://me:1;hush@a", "https://a|token=hush"}) {
    const Environment environment = {{"FATWOOD_REMOTE", text}};
    EXPECT_THAT([&] { return remotes_from(environment); },
                testing::ThrowsMessage<Error>(testing::Not(testing::HasSubstr("hush"))))
        << text;
  }
}

TEST(RemoteAddresses, ThatAreMalformedAreRefused) {
  for (const char* text :
       {"s3://bucket", "http://", "http://a http://b", "http://a,http://b", "/a:/b", "/a /b", "host:8080/x",
        "|read-only", "/a|readonly", "/a|timeout=0", "/a|token-variable=UNSET", "/a|token-variable=TWO_LINES"}) {
    const Environment environment = {{"FATWOOD_REMOTE", text}, {"TWO_LINES", "a\nb"}};
    EXPECT_TRUE(throws(ErrorKind::bad_value, "FATWOOD_REMOTE", [&] { return remotes_from(environment); })) << text;
  }
}

TEST(ActionResult, HasTheWireFormatAndSkipsOtherFields) {
  const std::vector<BlobId> files = {{std::string(64, 'a'), 300}};
  const std::string& hash = files[0].sha256;
  const std::string bytes = "\x12\x89\x01\x0A\x40" + hash + "\x12\x45\x0A\x40" + hash + "\x10\xAC\x02";
  EXPECT_EQ(encode_action_result(files), bytes);
  EXPECT_EQ(decode_action_result("\x20\x00"s + bytes + "\x4A\x03\x0A\x01w"), files);
}

TEST(ActionResult, ThatIsMangledIsRefusedOrStillNamesOnlyHashes) {
  const std::string whole = encode_action_result(std::vector{BlobId::to("one"), BlobId::to("two")});
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string bytes = whole.substr(0, round % 2 == 0 ? whole.size() : 1 + random() % whole.size());
    bytes[random() % bytes.size()] = static_cast<char>(random());
    try {
      for (const BlobId& file : decode_action_result(bytes)) {
        EXPECT_THAT(file.sha256, testing::MatchesRegex("[0-9a-f]{64}"));
      }
    } catch (const Error& error) {
      refused += error.kind() == ErrorKind::damaged ? 1 : 0;
    }
  }
  EXPECT_GT(refused, 1500);
}

TEST(Remote, ListsTheSixteenNewestAndRefusesOtherContent) {
  const TemporaryFolder folder;
  const Cancellation cancellation;
  Remote remote({.location = folder.path()}, cancellation);
  for (int number = 0; number < 20; ++number) remote.add_to_list("topic", BlobId::to(std::to_string(number)));
  EXPECT_EQ(remote.list("topic").size(), 16);
  EXPECT_EQ(remote.list("topic").front(), BlobId::to("19"));

  const BlobId file = BlobId::to("right");
  EXPECT_EQ(remote.get(file), std::nullopt);
  for (const char* other : {"wrong", "much too long"}) {
    remote.put(file, other);
    EXPECT_TRUE(throws(ErrorKind::damaged, "", [&] { return remote.get(file); }));
  }
}

}  // namespace
}  // namespace fatwood
