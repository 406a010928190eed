#include "toolchain/probe.h"

#include <algorithm>
#include <cctype>

#include "base/binary.h"
#include "base/text.h"
#include "deps/observe.h"
#include "deps/record.h"

namespace fatwood {
namespace {

constexpr std::string_view record_kind = "probe";
constexpr std::uint64_t record_version = 2;

std::optional<Answer> recall(const Surroundings& here, const Digest& key, Inputs& inputs) {
  const auto saved = here.store.read_record(record_kind, key);
  if (!saved) return std::nullopt;
  BinaryReader reader(*saved);
  Answer answer{.text = std::string(reader.text()), .tools = read_stamps(reader)};
  const Inputs own = read_inputs(reader);
  if (Freshness(here).first_change(own)) return std::nullopt;
  inputs.add(own);
  return answer;
}

}  // namespace

Answer Prober::ask(const Command& tool, const Arguments& question, const FindTools& find_tools, bool remember) const {
  const Surroundings its_own{store_, tool.environment, tool.working_directory};
  const Surroundings& here = here_ ? *here_ : its_own;
  Answer answer{.tools = visible_tools(tool.arguments, its_own)};
  Hasher hasher;
  hasher.add(record_version).add(wrappers_).add(tool.arguments).add(question);
  hasher.add(digest_of(tool_variables(tool.environment)));
  hasher.add(variable(tool.environment, "PATH")).add(variable(tool.environment, "LD_LIBRARY_PATH"));
  for (const Stamp& stamp : answer.tools) hasher.add(stamp.subject).add(stamp.state);
  const Digest key = hasher.finish();
  if (auto known = remember ? recall(here, key, inputs_) : std::nullopt) return *known;

  Command command = tool;
  append(command.arguments, question);
  command.environment["LC_ALL"] = "C";
  const auto run = [&] {
    Observed observed = observe(command, [&](const Command& own) { return run_process(own, cancellation_); });
    answer.status = observed.process.status;
    answer.text = observed.process.standard_output + observed.process.standard_error;
    return std::move(observed.trace);
  };
  const bool can_keep = store_.prepare();
  Inputs inputs = can_keep ? record_patiently(run, Reading::toolchain, here) : Inputs{.doubt = run().doubt};
  if (answer.status == 0) {
    for (const fs::path& path : find_tools(answer.text)) answer.tools.push_back(Stamp::of_file(path, store_));
  }
  inputs.add(Inputs{.stamps = answer.tools});
  inputs_.add(inputs);
  if (remember && can_keep && answer.status == 0 && inputs.doubt.empty()) {
    BinaryWriter writer;
    write_stamps(writer.text(answer.text), answer.tools);
    write_inputs(writer, inputs);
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
