#include "toolchain/probe.h"

#include <algorithm>
#include <cctype>

#include "base/binary.h"
#include "base/text.h"

namespace fatwood {
namespace {

constexpr std::string_view record_kind = "probe";

std::optional<Answer> recall(const Store& store, const Digest& key) {
  const auto record = store.read_record(record_kind, key);
  if (!record) return std::nullopt;
  BinaryReader reader(*record);
  Answer answer{.text = std::string(reader.text()), .tools = read_stamps(reader)};
  if (first_outdated(answer.tools)) return std::nullopt;
  return answer;
}

}  // namespace

Answer Prober::ask(const Command& tool, const Arguments& question, const FindTools& find_tools, bool remember) const {
  const Stamps visible = visible_tools(tool.arguments, tool.environment, tool.working_directory);
  Hasher hasher;
  hasher.add(tool.arguments).add(question).add(digest_of(tool_variables(tool.environment)));
  hasher.add(variable(tool.environment, "PATH")).add(variable(tool.environment, "LD_LIBRARY_PATH"));
  for (const Stamp& stamp : visible) hasher.add(stamp.path).add(stamp.state);
  const Digest key = hasher.finish();
  if (auto answer = remember ? recall(store_, key) : std::nullopt) return *answer;

  Command command = tool;
  command.arguments.insert(command.arguments.end(), question.begin(), question.end());
  command.environment["LC_ALL"] = "C";
  const ProcessResult result = run_process(command, cancellation_);
  Answer answer{result.status, result.standard_output + result.standard_error, visible};
  if (!result.ok()) return answer;
  for (const fs::path& path : find_tools(answer.text)) answer.tools.push_back(Stamp::of(path));
  if (remember) {
    BinaryWriter writer;
    write_stamps(writer.text(answer.text), answer.tools);
    store_.put_record(record_kind, key, writer.bytes());
  }
  return answer;
}

Answer Prober::ask_for_any_name(const std::string& name, const Command& tool, Arguments question,
                                const FindTools& find_tools, bool remember) const {
  constexpr std::string_view name_mark = "FatwoodRequestName";
  const auto is_identifier_part = [](char c) { return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0; };
  const auto naming = std::ranges::find_if(question, [&](const std::string& flag) {
    return flag.starts_with("-D") && contains(flag, '=' + name) &&
           std::ranges::all_of(flag.substr(flag.find('=') + 1), is_identifier_part);
  });
  std::string value;
  if (naming != question.end()) {
    value = naming->substr(naming->find('=') + 1);
    naming->replace(naming->size() - value.size(), value.size(), name_mark);
  }
  Answer answer = ask(tool, question, find_tools, remember);
  answer.text = replace_all(answer.text, name_mark, value);
  return answer;
}

}  // namespace fatwood
