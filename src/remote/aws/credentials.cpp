#include "remote/aws/credentials.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/shell.h"
#include "base/text.h"

namespace fatwood::aws {
namespace {

constexpr int longest_role_chain = 8;

[[noreturn]] void throw_no_credentials(const std::string& message) { throw Error(ErrorKind::system, message); }

class CredentialSearch {
 public:
  CredentialSearch(const Settings& settings, const RemoteAddress& address, HttpClient& client,
                   const Cancellation& cancellation)
      : settings_(settings), address_(address), client_(client), cancellation_(cancellation) {}

  Credentials run() {
    const Environment& environment = settings_.environment();
    if (const std::string key_id = variable(environment, "AWS_ACCESS_KEY_ID"); !key_id.empty()) {
      return {key_id, variable(environment, "AWS_SECRET_ACCESS_KEY"), variable(environment, "AWS_SESSION_TOKEN")};
    }
    const std::string token_file = variable(environment, "AWS_WEB_IDENTITY_TOKEN_FILE");
    if (token_file.empty()) return of_profile(settings_.profile_name(), 0);
    return assume_role({{"web_identity_token_file", token_file},
                        {"role_arn", variable(environment, "AWS_ROLE_ARN")},
                        {"role_session_name", variable(environment, "AWS_ROLE_SESSION_NAME")}},
                       {});
  }

 private:
  Credentials of_profile(const std::string& name, int depth) {
    if (depth > longest_role_chain) throw_no_credentials("AWS's profiles name each other as their source_profile");
    Profile profile = settings_.profile(name);
    Credentials own{profile["aws_access_key_id"], profile["aws_secret_access_key"], profile["aws_session_token"]};
    // A source's own keys go before its role, so that a profile can be its own source.
    if (depth > 0 && !own.key_id.empty()) return own;
    if (!profile["role_arn"].empty() && !profile["source_profile"].empty()) {
      return assume_role(profile, of_profile(profile["source_profile"], depth + 1));
    }
    if (!profile["web_identity_token_file"].empty()) return assume_role(profile, {});
    if (!own.key_id.empty()) return own;
    if (!profile["credential_process"].empty()) return of_process(profile["credential_process"]);
    if (profile.contains("sso_session") || profile.contains("sso_start_url") || profile.contains("credential_source")) {
      throw_no_credentials(
          fmt::format("only AWS's tools can sign in with the profile '{0}'; choose one that has "
                      "credential_process = aws configure export-credentials --profile {0}",
                      name));
    }
    return {};
  }

  Credentials of_process(const std::string& command) {
    const ProcessResult result = run_briefly({split_shell_words(command), {}, settings_.environment()}, cancellation_);
    const auto answer = nlohmann::json::parse(result.standard_output, nullptr, false);
    const auto field = [&](const char* name) {
      return answer.contains(name) && answer[name].is_string() ? answer[name].get<std::string>() : "";
    };
    if (!result.ok() || field("AccessKeyId").empty()) {
      throw_no_credentials(fmt::format("the profile's credential_process gave no key, and status {}", result.status));
    }
    return {field("AccessKeyId"), field("SecretAccessKey"), field("SessionToken")};
  }

  Credentials assume_role(Profile role, const Credentials& source) {
    std::string url = settings_.own_endpoint("sts");
    if (url.empty()) url = "https://" + settings_.usual_host("sts");
    if (url.starts_with("http://") && !is_loopback(url) && !address_.allows_clear_text) {
      throw_no_credentials(
          "STS was not asked, as http:// would show its keys to the network; use https://, or add "
          "|insecure to the remote's address");
    }
    const std::string& token_file = role["web_identity_token_file"];
    std::string form = token_file.empty() ? "Action=AssumeRole" : "Action=AssumeRoleWithWebIdentity";
    const auto add = [&](std::string_view name, const std::string& value) {
      if (!value.empty()) form += fmt::format("&{}={}", name, HttpClient::escaped(value));
    };
    add("Version", "2011-06-15");
    add("RoleArn", role["role_arn"]);
    add("RoleSessionName", role["role_session_name"].empty() ? "fatwood" : role["role_session_name"]);
    add("ExternalId", role["external_id"]);
    if (!token_file.empty()) add("WebIdentityToken", std::string(trim(read_file(token_file))));
    HttpRequest request{.method = "POST",
                        .url = url + '/',
                        .headers = {"Content-Type: application/x-www-form-urlencoded"},
                        .body = form,
                        .has_secret = true};
    source.add_to(request, settings_.region(), "sts");
    const HttpReply reply = client_.send(request, cancellation_);
    Credentials given{element_of(reply.body, "AccessKeyId"), element_of(reply.body, "SecretAccessKey"),
                      element_of(reply.body, "SessionToken")};
    if (reply.ok() && !given.key_id.empty()) return given;
    throw_no_credentials(fmt::format("STS refuses the role '{}' with HTTP status {} {}", role["role_arn"], reply.status,
                                     element_of(reply.body, "Code")));
  }

  const Settings& settings_;
  const RemoteAddress& address_;
  HttpClient& client_;
  const Cancellation& cancellation_;
};

}  // namespace

void Credentials::add_to(HttpRequest& request, const std::string& region, std::string_view service) const {
  if (key_id.empty()) return;
  request.user = key_id;
  request.password = secret;
  request.aws_scope = fmt::format("{}:{}", region, service);
  request.has_secret = true;
  if (!session_token.empty()) request.headers.push_back("x-amz-security-token: " + session_token);
}

Credentials find_credentials(const Settings& settings, const RemoteAddress& address, HttpClient& client,
                             const Cancellation& cancellation) {
  Credentials found = CredentialSearch(settings, address, client, cancellation).run();
  for (std::string* text : {&found.key_id, &found.secret, &found.session_token}) *text = std::string(trim(*text));
  if (contains(found.key_id + found.session_token, "\n") || found.key_id.empty() != found.secret.empty()) {
    throw_no_credentials("AWS's credentials are incomplete; check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
  }
  return found;
}

std::string element_of(std::string_view xml, std::string_view name) {
  const std::string tag = fmt::format("<{}>", name);
  const std::size_t start = xml.find(tag);
  if (start == std::string_view::npos) return {};
  const std::string_view rest = xml.substr(start + tag.size());
  std::string text(trim(rest.substr(0, rest.find('<'))));
  // It may end up on a terminal.
  std::erase_if(text, [](char letter) { return letter < ' '; });
  return text;
}

}  // namespace fatwood::aws
