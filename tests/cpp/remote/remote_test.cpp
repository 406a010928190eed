#include "remote/remote.h"

#include <gmock/gmock.h>

#include <random>

#include "base/binary.h"
#include "base/crypto.h"
#include "base/files.h"
#include "base/throws.h"
#include "remote/action_result.h"
#include "remote/aws/settings.h"
#include "remote/entry.h"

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
  for (const char* text : {"s3://", "s3://b/a?c", "s3://me:x@b", "s3://b|user=me", "/a|anonymous", "http://",
                           "http://a http://b", "http://a,http://b", "/a:/b", "/a /b", "host:8080/x", "|read-only",
                           "/a|readonly", "/a|timeout=0", "/a|token-variable=UNSET", "/a|token-variable=TWO_LINES"}) {
    const Environment environment = {{"FATWOOD_REMOTE", text}, {"TWO_LINES", "a\nb"}};
    EXPECT_TRUE(throws(ErrorKind::bad_value, "FATWOOD_REMOTE", [&] { return remotes_from(environment); })) << text;
  }
}

std::string list_of_one_file() {
  const std::string hash(64, 'a');
  return "\x12\x89\x01\x0A\x40" + hash + "\x12\x45\x0A\x40" + hash + "\x10\xAC\x02";
}

TEST(ActionResult, HasTheWireFormatAndSkipsOtherFields) {
  const std::vector<BlobId> files = {{std::string(64, 'a'), 300}};
  EXPECT_EQ(files_of_action_result("\x20\x00"s + list_of_one_file() + "\x4A\x03\x0A\x01w"), files);
  EXPECT_EQ(action_result_with_output("own"), "\x2A\x03own");
  EXPECT_EQ(output_of_action_result("\x2A\x03own\x4A\x03\x0A\x01w"), "own");
}

TEST(ActionResult, ThatIsMangledIsRefusedOrStillNamesOnlyHashes) {
  const std::string whole = list_of_one_file() + list_of_one_file();
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string bytes = whole.substr(0, round % 2 == 0 ? whole.size() : 1 + random() % whole.size());
    bytes[random() % bytes.size()] = static_cast<char>(random());
    try {
      for (const BlobId& file : files_of_action_result(bytes)) {
        EXPECT_THAT(file.sha256, testing::MatchesRegex("[0-9a-f]{64}"));
      }
    } catch (const Error& error) {
      refused += error.kind() == ErrorKind::damaged ? 1 : 0;
    }
  }
  EXPECT_GT(refused, 1500);
}

TEST(Remote, ListsTheSixteenNewestOnceEachAndRefusesOtherContent) {
  const TemporaryFolder folder;
  const Cancellation never;
  Remote remote({.location = folder.path()});
  for (const std::uint64_t milliseconds : {1, 2}) {
    remote.add_to_list("topic", seal({.head = "same", .milliseconds = milliseconds}, {}), never);
  }
  EXPECT_EQ(remote.list("topic", never).size(), 1);
  for (int number = 0; number < 20; ++number)
    remote.add_to_list("topic", seal({.head = std::to_string(number)}, {}), never);
  EXPECT_EQ(remote.list("topic", never).size(), 16);
  EXPECT_EQ(unseal(remote.list("topic", never).front(), {}).head, "19");

  const BlobId file = BlobId::to("right");
  EXPECT_EQ(remote.get(file, never), std::nullopt);
  for (const char* other : {"wrong", "much too long"}) {
    remote.put(file, other, never);
    EXPECT_TRUE(throws(ErrorKind::damaged, "", [&] { return remote.get(file, never); }));
  }
}

TEST(Remote, IsNotJudgedByAFoldersFirstAnswer) {
  const TemporaryFolder folder;
  Remote remote({.location = folder.path()});
  EXPECT_TRUE(remote.list("topic", {}).empty());
  EXPECT_EQ(remote.latency(), 0);
  EXPECT_TRUE(remote.list("topic", {}).empty());
  EXPECT_GT(remote.latency(), 0);
}

// The first example of RFC 8032, so that keys are those of other tools.
TEST(Keys, AreThoseOfEd25519) {
  const Keys keys = Keys::from_environment(
      {{"FATWOOD_SIGNING_KEY",
        "rfc:nWGxne/9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2DXWpgBgrEKt9VL/tPJZAc6DuFy89qmIyWvAhpo9wdRGg==\n"}});
  EXPECT_EQ(to_base64(keys.trusted.at(0)), "11qYAYKxCrfVS/7TyWQHOg7hcvPapiMlrwIaaPcHURo=");
  EXPECT_TRUE(to_base64(sign("", keys.secret)).starts_with("5VZDAMNgrHKQhuLMgG6CioSHfx645dl02HPgZSJJ"));
}

TEST(Entry, ThatIsMangledIsRefusedOrTheSame) {
  const std::string secret = make_secret_key();
  const Entry entry{"topic", "head", {{.size = 9, .file = BlobId::to("file")}}, {{.size = 4, .bytes = "list"}}, 5};
  std::mt19937 random(1);
  for (const Keys& keys : {Keys(), Keys{secret, {public_half(secret)}}}) {
    const std::string whole = seal(entry, keys);
    int refused = 0;
    for (int round = 0; round < 500; ++round) {
      std::string bytes = whole;
      bytes[random() % bytes.size()] = static_cast<char>(random());
      try {
        EXPECT_EQ(seal(unseal(bytes, keys), keys), whole);
      } catch (const Error& error) {
        refused += error.kind() == ErrorKind::damaged ? 1 : 0;
      }
    }
    EXPECT_GT(refused, 350);
  }
}

TEST(Entry, CannotBorrowASignature) {
  const std::string secret = make_secret_key();
  const Keys keys{secret, {public_half(secret)}};
  const std::string honest = seal({.head = "honest"}, keys);
  const std::string other = seal({.head = "other"}, {});
  BinaryReader first(honest);
  BinaryReader second(other);
  BinaryWriter mixed;
  mixed.digest(first.digest());
  mixed.text(first.text());
  mixed.text(first.text());
  second.digest();
  second.text();
  second.text();
  mixed.text(second.text());
  EXPECT_EQ(unseal(mixed.bytes(), {}).head, "other");
  EXPECT_THROW(static_cast<void>(unseal(mixed.bytes(), keys)), Untrusted);
}

TEST(AwsSettings, ReadAlikeHoweverTheyAreLaidOut) {
  const aws::Profiles expected = {{"profile a", {{"region", "x"}, {"s3", ""}, {"s3.region", "y"}, {"key", "k=="}}}};
  std::mt19937 random(1);
  const auto any = [&](const Arguments& texts) { return texts[random() % texts.size()]; };
  for (int round = 0; round < 300; ++round) {
    const auto end = [&] { return any({"\n", "\r\n", " \n\n", "\n# c = \xE9\n", "\n ; [d]\n"}); };
    const auto equals = [&] { return any({"=", " = ", "\t=  "}); };
    std::string text =
        any({"", "\xEF\xBB\xBF", "stray = 1\n"}) + "[profile a]" + end() + "Region" + equals() + "x" + end();
    text += "s3" + equals() + end() + "  region" + equals() + "y" + end() + "key" + equals() + "k==";
    EXPECT_EQ(aws::parse_sections(text), expected) << text;
    text[random() % text.size()] = "[]=\n "[random() % 5];
    EXPECT_LE(aws::parse_sections(text).size(), 2);
  }
}

TEST(AwsSettings, NameAmazonsHostsUnlessAnEndpointIsSet) {
  const TemporaryFolder home;
  const auto with = [&](Environment variables) {
    variables["HOME"] = home.path();
    return aws::Settings(std::move(variables));
  };
  EXPECT_EQ(with({}).usual_host("s3"), "s3.us-east-1.amazonaws.com");
  EXPECT_EQ(with({{"AWS_DEFAULT_REGION", "cn-north-1"}}).usual_host("sts"), "sts.cn-north-1.amazonaws.com.cn");
  const aws::Settings own = with({{"AWS_ENDPOINT_URL", "https://all/"}, {"AWS_ENDPOINT_URL_S3", "https://own"}});
  EXPECT_TRUE(own.own_endpoint("s3") == "https://own" && own.own_endpoint("sts") == "https://all");
  EXPECT_TRUE(throws(ErrorKind::bad_value, "no region", [&] { return with({{"AWS_REGION", "a.b/"}}).region(); }));
}

}  // namespace
}  // namespace fatwood
