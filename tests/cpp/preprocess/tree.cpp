#include "preprocess/tree.h"

#include <algorithm>
#include <cctype>
#include <thread>

namespace fatwood {
namespace {

bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::size_t token_size(std::string_view text) {
  if (text.starts_with("R\"(")) return text.find(")\"") + 2;
  if (is_word(text.front())) return std::ranges::find_if_not(text, is_word) - text.begin();
  if (text.front() != '"') return 1;
  std::size_t size = 1;
  while (text[size] != '"') size += text[size] == '\\' ? 2 : 1;
  return size + 1;
}

// A line for each token, with its file, its line and whether that is a system header's. This shares no code with the
// engine.
std::string located_tokens(std::string_view text) {
  std::string tokens;
  std::string file;
  std::size_t line = 0;
  for (bool line_start = true; !text.empty();) {
    if (line_start && text.starts_with("# ")) {
      const std::string marker(text.substr(2, text.find('\n') - 2));
      line = std::stoul(marker);
      file = marker.substr(marker.find('"'), marker.rfind('"') + 1 - marker.find('"'));
      if (marker.find(" 3", marker.rfind('"')) != std::string::npos) file += " (system)";
      text.remove_prefix(marker.size() + 3);
      continue;
    }
    const std::string_view token = text.substr(0, token_size(text));
    if (static_cast<unsigned char>(token.front()) > ' ') {
      tokens += file + ':' + std::to_string(line) + ": " + std::string(token) + '\n';
    }
    line += std::ranges::count(token, '\n');
    line_start = token == "\n";
    text.remove_prefix(token.size());
  }
  return tokens;
}

}  // namespace

Tree::Tree()
    : store(path("store")),
      job{.compiler = {GetParam()},
          .flags = {"-std=c++17", "-isystem", path("lib")},
          .source = path("src/main.cpp"),
          .working_directory = path("build"),
          .environment = current_environment(),
          .smallest_saved_bytes = 0} {
  for (const char* name : {"src", "lib", "build"}) make_folders(path(name));
}

void Tree::write(const std::string& name, std::string_view text) const {
  make_folders(fs::path(path(name)).parent_path());
  write_file(path(name), text);
}

Preprocessed Tree::run() {
  std::this_thread::sleep_for(std::chrono::milliseconds(25));
  const Cancellation cancellation;
  return Preprocessor({store, job.environment, job.working_directory}, cancellation).run(job);
}

Preprocessed Tree::run(std::string_view source) {
  write_file(job.source, source);
  return run();
}

Preprocessed Tree::run_and_compare(std::string_view source) {
  Preprocessed result = run(source);
  Command command{job.compiler, job.working_directory, job.environment};
  command.arguments.insert(command.arguments.end(), job.flags.begin(), job.flags.end());
  command.arguments.insert(command.arguments.end(), {"-E", job.source});
  const ProcessResult plain = run_process(command);
  EXPECT_EQ(result.status, plain.status);
  EXPECT_EQ(result.diagnostics, plain.standard_error);
  if (plain.ok()) {
    EXPECT_EQ(located_tokens(result.text()), located_tokens(plain.standard_output)) << result.text();
    EXPECT_EQ(result.inputs.why_uncacheable, "");
  }
  return result;
}

std::string Tree::change_since(const Preprocessed& result) const {
  return Freshness({store, job.environment, job.working_directory}).first_change(result.inputs).value_or("");
}

}  // namespace fatwood
