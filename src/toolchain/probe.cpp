#include "toolchain/probe.h"

#include <algorithm>
#include <cctype>

#include "action/action_cache.h"
#include "base/text.h"
#include "deps/observe.h"
#include "deps/record.h"
#include "plan/module_name.h"

namespace fatwood {
Answer Prober::ask(const Command& tool, const Arguments& question, const FindTools& find_tools, bool remember) const {
  const Surroundings its_own{store_, tool.environment, tool.working_directory};
  const Surroundings& here = here_ ? *here_ : its_own;
  Answer answer{.tools = visible_tools(tool.arguments, its_own)};
  Command command = tool;
  append(command.arguments, question);
  command.environment["LC_ALL"] = "C";

  const auto add_mentioned_tools = [&] {
    for (const fs::path& path : find_tools(answer.text)) answer.tools.push_back(Fingerprint::of_file(path, store_));
  };
  const auto observe_once = [&] {
    Observed observed = observe(command, [&](const Command& own) { return run_process(own, cancellation_); });
    answer.status = observed.process.status;
    answer.text = observed.process.standard_output + observed.process.standard_error;
    return std::move(observed.trace);
  };
  const auto run = [&] {
    const bool can_keep = store_.prepare();
    Inputs inputs = can_keep ? record_patiently(observe_once, Reading::toolchain, here)
                             : Inputs{.why_uncacheable = observe_once().why_uncacheable};
    if (answer.status == 0) add_mentioned_tools();
    inputs.add(Inputs{.fingerprints = answer.tools});
    inputs_.add(inputs);
    if (!can_keep || answer.status != 0) inputs.mark_uncacheable("it may have another answer next time");
    return ActionResult{.printed = answer.text, .inputs = std::move(inputs)};
  };
  if (!remember) {
    run();
    return answer;
  }

  Hasher tools;
  for (const Fingerprint& found : answer.tools) tools.add(found.subject).add(found.state);
  Environment variables = tool_variables(tool.environment);
  for (const char* name : {"PATH", "LD_LIBRARY_PATH"}) variables[name] = variable(tool.environment, name);
  Query query(Action(tools.add(wrappers_).finish(), command.arguments, variables, {}));
  const auto [result, ran] = ActionCache(here).find_or_run(query, run, cancellation_);
  if (ran) return answer;
  answer.text = result.printed;
  add_mentioned_tools();
  inputs_.add(result.inputs);
  return answer;
}

Answer Prober::ask_for_any_name(const Command& tool, Arguments question, const FindTools& find_tools,
                                bool remember) const {
  constexpr std::string_view name_mark = "FatwoodModuleName";
  const auto naming = std::ranges::find_if(question, [](const std::string& flag) {
    const std::string_view name = module_name_in(flag).value_or("");
    return !name.empty() && std::ranges::all_of(name, [](unsigned char c) { return c == '_' || std::isalnum(c) != 0; });
  });
  std::string value;
  if (naming != question.end()) value = *module_name_in(std::exchange(*naming, module_name_flag(name_mark)));
  Answer answer = ask(tool, question, find_tools, remember);
  answer.text = replace_all(answer.text, name_mark, value);
  return answer;
}

}  // namespace fatwood
