// A program for tests to run on any system. Under the name vswhere, cl or link it acts as that tool; under any other,
// its first argument says what it does.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <thread>

#include "base/file_lock.h"
#include "base/files.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/this_program.h"

namespace fatwood {
namespace {

std::string value_of(const Arguments& words, std::string_view option) {
  const auto found = std::ranges::find_if(words, [&](const std::string& word) { return word.starts_with(option); });
  return found == words.end() ? "" : *found == option ? *(found + 1) : found->substr(option.size());
}

// The object is the source with each line `use NAME` replaced by that header.
int act_as_cl(const Arguments& words) {
  const fs::path source = value_of(words, "/Tp");
  fmt::print("{}\n", source.filename().native());
  const std::string text = read_file(source);
  std::string object;
  Arguments headers;
  for (const std::string_view line : split(text, '\n')) {
    const auto folder = std::ranges::find_if(words, [&](const std::string& word) {
      return line.starts_with("use ") && word.starts_with("-I") && identify(fs::path(word.substr(2)) / line.substr(4));
    });
    if (folder != words.end()) headers.push_back(fs::path(folder->substr(2)) / line.substr(4));
    object += folder != words.end() ? read_file(headers.back()) : line.starts_with("#line") ? "" : std::string(line);
  }
  if (contains(object, "mistake")) {
    fmt::print("{}(1): Fehler C2065\n", source.native());
    return 2;
  }
  for (std::string& header : headers) header = fmt::format("\"{}\"", on_windows ? lower_case(header) : header);
  write_file(value_of(words, "/sourceDependencies"),
             fmt::format(R"({{"Version": "1.2", "Data": {{"Source": "{}", "Includes": [{}]}}}})", source.native(),
                         fmt::join(headers, ",")));
  write_file(value_of(words, "/Fo"), object);
  return 0;
}

int act_as_link(const Arguments& words) {
  std::string product;
  for (const std::string& word : words) product += word.ends_with(".obj") ? read_file(word) : "";
  write_file(value_of(words, "/out:"), product);
  return 0;
}

int act(Arguments words) {
  const fs::path self = this_program();
  if (words.size() == 1 && words[0].starts_with('@'))
    words = split_windows_words(read_file(words[0].substr(1)).substr(3));
  if (self.stem() == "cl") return act_as_cl(words);
  if (self.stem() == "link") return act_as_link(words);
  if (self.stem() == "vswhere") {
    append_to_file(self.parent_path() / "calls", "x");
    fmt::print("{}\n", try_read_file(self.parent_path() / "answer").value_or(""));
    return 0;
  }
  if (words.at(0) == "echo") {
    write_file("echoed", fmt::format("{}|{}", fmt::join(words, "|"), variable(current_environment(), "WORD")));
    fmt::print("out");
    fmt::print(stderr, "{}", std::string(200'000, 'e'));
    return 3;
  }
  // Starts another that holds a lock, or is that one. Both wait to be killed.
  if (words.at(0) == "parent") return run_process({{self, "hold", words.at(1)}, {}, current_environment()}).status;
  std::optional<FileLock> lock;
  while (!lock) lock = FileLock::try_acquire(words.at(1));
  std::this_thread::sleep_for(std::chrono::seconds(60));
  return 0;
}

}  // namespace
}  // namespace fatwood

int main(int count, char** words) {
  try {
    return fatwood::act(fatwood::program_arguments(count, words));
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
