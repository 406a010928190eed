#include "preprocess/layer_builder.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "preprocess/macro_stacks.h"
#include "preprocess/resume.h"
#include "preprocess/text_writer.h"

namespace fatwood::preprocess {
namespace {

std::string find_unsavable(const Resumed& run, const OpeningHeader& header) {
  const HeaderFacts own = find_facts(header.macros);
  if (!own.unsavable.empty()) return "the source uses " + own.unsavable;
  if (!own.probes_in_macros.empty()) return "a macro of the source may name a header";
  for (const Pass::File& file : run.pass->visited) {
    if (file.header && !file.header->facts.unsavable.empty())
      return file.path + " uses " + file.header->facts.unsavable;
  }
  return run.pass->unexpected.empty() ? "" : "a header asks for " + run.pass->unexpected;
}

// A marker's flags can be left over from a macro on the line before, so they count only where nothing else tells.
std::string_view flags_of_definition(const Pass& pass, const Event& event) {
  const std::string_view on_entry = pass.transcript->visits[event.visit].place.flags;
  const HeaderPointer& header = pass.visited[event.visit].header;
  return on_entry.empty() && header && header->facts.system_header_pragma ? event.place.flags : on_entry;
}

void collect_macros(const Resumed& run, const MacroStacks& stacks, Layer& layer) {
  const Transcript& transcript = *run.pass->transcript;
  for (std::size_t index = run.first_event; index < transcript.events.size(); ++index) {
    const Event& event = transcript.events[index];
    for (auto [pragma, end] = stacks.pragmas.equal_range(index); pragma != end; ++pragma) {
      layer.macros.push_back({pragma->second, std::string(transcript.visits[event.visit].place.flags)});
    }
    if (event.kind == Event::Kind::enter && run.cut[event.visit]) {
      index = transcript.visits[event.visit].leave_event;
    } else if (event.changes_macro()) {
      layer.macros.push_back({std::string(event.text), std::string(flags_of_definition(*run.pass, event))});
    }
  }
}

// Nothing if there is no token. A pragma's do not count.
std::optional<bool> ends_in_system_token(const Resumed& run) {
  const std::vector<Event>& events = run.pass->transcript->events;
  const auto has_token = [](std::string_view line) { return !trim(line).empty() && !trim(line).starts_with('#'); };
  for (std::size_t index = events.size(); index-- > run.first_event;) {
    const Event& event = events[index];
    if (event.kind == Event::Kind::leave && run.cut[event.visit]) {
      index = run.pass->transcript->visits[event.visit].enter_event;
    } else if (event.kind == Event::Kind::text && std::ranges::any_of(split(event.text, '\n'), has_token)) {
      return !event.place.flags.empty();
    }
  }
  return std::nullopt;
}

void collect_files(const Resumed& run, const Prefix& prefix, Layer& layer) {
  std::map<std::pair<std::uint64_t, Digest>, std::size_t> positions;  // by inode and content
  for (std::size_t visit = run.first_visit; visit < run.pass->visited.size(); ++visit) {
    const auto& [path, header] = run.pass->visited[visit];
    if (!header) continue;
    if (const auto known = prefix.knows(*header); known && known->same_file) continue;
    const Repeat repeat = header->facts.repeat_given(run.pass->transcript->visits[visit].first_output_line);
    const auto [position, added] = positions.try_emplace({header->identity.inode, header->content}, layer.files.size());
    if (added) layer.files.push_back({path, header->content, repeat});
    if (repeat == Repeat::once) layer.files[position->second].repeat = repeat;
  }
}

void collect_hidden_state(const Resumed& run, const OpeningHeader& header, const MacroStacks& stacks, Layer& layer) {
  std::set<std::string, std::less<>> pushed;
  std::set<std::string, std::less<>> forbidden;
  const auto add = [&](const HeaderFacts& facts) {
    pushed.insert(facts.pushed_macros.begin(), facts.pushed_macros.end());
    forbidden.insert(facts.poisoned.begin(), facts.poisoned.end());
  };
  add(find_facts(header.macros));
  for (const Pass::File& file : run.pass->visited) {
    if (file.header) add(file.header->facts);
  }
  for (const std::string& name : stacks.followed) pushed.erase(name);
  for (const Event& event : run.pass->transcript->events) {
    if (event.kind != Event::Kind::define) continue;
    if (const auto name = pushed.find(event.macro()); name != pushed.end()) forbidden.insert(pushed.extract(name));
  }
  layer.pushed_names.assign(pushed.begin(), pushed.end());
  layer.forbidden_names.assign(forbidden.begin(), forbidden.end());
}

}  // namespace

std::optional<Layer> build_layer(const Context& context, const Prefix& prefix, const OpeningHeader& header) {
  Remainder remainder{.text = header.macros + header.line};
  if (header.forced) {
    remainder.forced = {header.lookup.header.name};
  } else {
    remainder.includes = {header.lookup};
  }
  const Resumed run = resume(context, prefix, remainder);
  Pass& pass = *run.pass;
  if (!pass.transcript || !pass.why_uncacheable.empty()) return std::nullopt;

  InputList inputs;
  pass.add_files_to(inputs);
  Layer layer{.inputs = {.lists = {inputs.save(context.store)}},
              .lookups = std::move(pass.lookups),
              .why_unsaved = run.why_whole};
  layer.resolution = resolve_all(layer.lookups, context.resolver);
  // An error may come of a per-build macro, which the rest of the source is given.
  layer.needs_whole = !run.why_whole.empty() && pass.process.ok();
  if (layer.why_unsaved.empty()) layer.why_unsaved = find_unsavable(run, header);
  if (!layer.why_unsaved.empty()) return layer;

  TextWriter writer(context.job.keep_macros);
  writer.reserve(pass.process.standard_output.size());
  writer.write(*pass.transcript, run.first_event, run.cut);
  if (context.compiler.names_scratch(writer.piece())) {
    layer.why_unsaved = "a header uses __BASE_FILE__";
    layer.needs_whole = true;
    return layer;
  }
  layer.inputs.fingerprints = pass.more_inputs.fingerprints;
  layer.text = context.store.put_blob(writer.piece());
  layer.counter = pass.counter;
  layer.ends_in_system_token = ends_in_system_token(run).value_or(prefix.ends_in_system_token());
  const std::vector<std::string> pushed_by_source = find_facts(header.macros).pushed_macros;
  const MacroStacks stacks = follow_macro_stacks(run, prefix, {pushed_by_source.begin(), pushed_by_source.end()});
  collect_macros(run, stacks, layer);
  collect_files(run, prefix, layer);
  collect_hidden_state(run, header, stacks, layer);
  layer.quoted_names_in_macros.assign(pass.quoted_names_in_macros.begin(), pass.quoted_names_in_macros.end());
  return layer;
}

}  // namespace fatwood::preprocess
