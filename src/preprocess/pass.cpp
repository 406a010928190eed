#include "preprocess/pass.h"

#include <algorithm>
#include <thread>
#include <unordered_set>
#include <utility>

#include "base/cpp_text.h"
#include "base/parallel.h"
#include "base/text.h"
#include "deps/record.h"
#include "preprocess/expected_paths.h"

namespace fatwood::preprocess {
namespace {

bool looks_beside_itself(const HeaderFacts& facts) {
  const auto has_quoted = [](const auto& names) { return std::ranges::any_of(names, &HeaderName::quoted); };
  return facts.computed_include || has_quoted(facts.includes) || has_quoted(facts.probes);
}

// Works out from a transcript what the compiler looked for and read. The searches are repeated, since it reports only
// their successes, and a file that it read but we did not find shows that we have misunderstood it.
class Reconstruction {
 public:
  Reconstruction(const Context& context, const PassRequest& request, Pass& pass, const Trace& trace)
      : context_(context), request_(request), pass_(pass), transcript_(*pass.transcript), trace_(trace) {}

  // False if a file was too new to be sure of.
  bool run() {
    name_visits();
    look_up({.header = {.name = "stdc-predef.h"}}, false);  // GCC includes it unasked
    for (const std::string& name : request_.forced) {
      look_up(context_.forced_lookup(name), false);
      for (const char* suffix : {".gch", ".pch"}) expected_.add(context_.forced_lookup(name + suffix));
    }
    for (const Event& event : transcript_.events) {
      if (event.kind == Event::Kind::include && event.place != command_line) repeat_include(event);
    }
    read_found();
    match_visits();

    if (request_.source != nullptr) repeat_probes(*request_.source, 0);
    for (std::size_t visit = 1; visit < pass_.visited.size(); ++visit) {
      if (pass_.visited[visit].header) repeat_probes(pass_.visited[visit].header->facts, visit);
    }
    read_found();
    check_versions();
    record_unexpected();
    return sure_;
  }

 private:
  void name_visits() {
    for (const Visit& visit : transcript_.visits) {
      pass_.visited.push_back(
          {absolute_path(unquote_file_name(visit.place.quoted_name), context_.job.working_directory)});
    }
    pass_.visited.front().path = context_.job.source;
    for (const std::uint32_t visit : transcript_.quoted_visits) {
      pass_.visited[visit].path = pass_.visited[transcript_.visits[visit].parent].path;
    }
  }

  [[nodiscard]] std::string_view folder_of(std::size_t visit) const {
    return split_path(pass_.visited[visit].path).folder;
  }

  void look_up(HeaderSearch lookup, bool by_header) {
    if (!lookup.header.quoted) lookup.beside.clear();
    std::string key =
        lookup.header.spelling() + lookup.beside + (lookup.everywhere ? '*' : ' ') + (by_header ? 'h' : 's');
    if (!done_.insert(std::move(key)).second) return;
    expected_.add(lookup);
    for (Match& match : context_.resolver.find(lookup)) note_found(std::move(match.path));
    if (by_header) pass_.lookups.push_back(std::move(lookup));
  }

  void note_found(std::string path) {
    const auto [entry, added] = pass_.found.try_emplace(std::move(path));
    if (added) unread_.push_back(&*entry);
  }

  void repeat_include(const Event& event) {
    const std::string_view operand = event.text.substr(event.text.find(' ') + 1);
    const bool next = event.text.starts_with("#include_next");
    if (operand.starts_with('<') && event.visit != 0 && !lines_done_.insert(event.text).second) return;
    if (auto header = parse_header_name(operand)) {
      look_up({std::move(*header), std::string(folder_of(event.visit)), next}, event.visit != 0);
    }
  }

  void repeat_probes(const HeaderFacts& facts, std::size_t visit) {
    for (const HeaderName& name : facts.probes) {
      look_up({name, std::string(folder_of(visit)), facts.include_next}, visit != 0);
    }
    for (const HeaderName& name : facts.probes_in_macros) {
      look_up({name, std::string(folder_of(visit)), true}, visit != 0);
      if (name.quoted) pass_.quoted_names_in_macros.insert(name.name);
    }
  }

  void read_found() {
    for_each_index(unread_.size(), 64, [&](std::size_t index) {
      unread_[index]->second = context_.headers.version_since(unread_[index]->first, trace_.began_ns);
    });
    for (const auto* entry : std::exchange(unread_, {})) {
      if (entry->second) continue;
      pass_.why_uncacheable = entry->first + " changed while it was being read";
      sure_ = false;
    }
  }

  // Compilers respell paths, so a file that is not found by its name is looked for by its identity.
  void match_visits() {
    std::multimap<std::uint64_t, const std::pair<const std::string, HeaderPointer>*> by_inode;
    for (const auto& entry : pass_.found) {
      if (entry.second) by_inode.emplace(entry.second->identity.inode, &entry);
    }
    for (std::uint32_t visit = 1; visit < pass_.visited.size(); ++visit) {
      Pass::File& file = pass_.visited[visit];
      if (std::ranges::binary_search(transcript_.quoted_visits, visit)) continue;
      if (const auto entry = pass_.found.find(file.path); entry != pass_.found.end()) {
        file.header = entry->second;
        continue;
      }
      if (context_.compiler.names_scratch(file.path)) continue;
      if (const auto identity = identify(file.path.c_str())) {
        for (auto [entry, end] = by_inode.equal_range(identity->inode); entry != end; ++entry) {
          if (entry->second->second->identity != identity) continue;
          file.header = entry->second->second;
          if (looks_beside_itself(file.header->facts)) respelled_.emplace_back(entry->second->first);
        }
      }
      if (!file.header) take_unexpected(file, transcript_.visits[visit].forced);
    }
  }

  void take_unexpected(Pass::File& file, bool forced) {
    if (!forced && pass_.why_uncacheable.empty())
      pass_.why_uncacheable = "it is not clear how the compiler found " + file.path;
    note_found(file.path);
    read_found();
    file.header = pass_.found.at(file.path);
  }

  // A link or a folder may have been swapped, which leaves the times of the files as they were.
  void check_versions() {
    for (const auto& [path, header] : pass_.found) {
      const auto access = trace_.paths.find(path);
      if (!header || access == trace_.paths.end()) continue;
      if (!access->second.absent && access->second.was_of(header->identity)) continue;
      pass_.why_uncacheable = path + " changed while it was being read";
      sure_ = false;
    }
  }

  void record_unexpected() {
    std::unordered_set<std::uint64_t> known_inodes;
    for (const auto& [path, header] : pass_.found) {
      if (header) known_inodes.insert(header->identity.inode);
    }
    const Trace& usual = *context_.facts.trace;
    const std::string_view copy_folder = split_path(request_.file).folder;
    Trace rest{.began_ns = trace_.began_ns, .asked_time = trace_.asked_time, .why_uncacheable = trace_.why_uncacheable};
    std::ranges::set_difference(trace_.variables, usual.variables, std::inserter(rest.variables, rest.variables.end()));
    for (const auto& [path, access] : trace_.paths) {
      if (is_within(path, context_.compiler.scratch().native())) {
        pass_.looked_beside_copy |= access.absent && is_within(path, copy_folder) &&
                                    !expected_.has(context_.source_folder() + path.substr(copy_folder.size()));
      } else if (path != request_.file && !usual.paths.contains(path) && !expected_.has(path)) {
        const auto identity = identify(path.c_str());
        if (identity && !access.absent &&
            (identity->type == FileType::directory || known_inodes.contains(identity->inode))) {
          continue;
        }
        rest.paths.emplace(path, access);
      }
    }
    rest.forget(context_.compiler.scratch());
    if (rest.asked_time) pass_.unexpected = "the date or the time";
    if (!rest.paths.empty()) pass_.unexpected = rest.paths.begin()->first;
    pass_.more_inputs = record(rest, Reading::project, context_.compiler.surroundings());
    pass_.more_inputs.add(Inputs{.fingerprints = links_on(respelled_, context_.compiler.surroundings())});
    if (pass_.more_inputs.why_uncacheable == trace_.why_uncacheable) return;
    std::this_thread::sleep_for(settling_time);
    sure_ = false;
  }

  const Context& context_;
  const PassRequest& request_;
  Pass& pass_;
  const Transcript& transcript_;
  const Trace& trace_;
  ExpectedPaths expected_{context_.facts.search_path};
  std::unordered_set<std::string> done_;
  std::unordered_set<std::string_view> lines_done_;  // nine in ten of torch's #include lines are repeats
  std::vector<std::pair<const std::string, HeaderPointer>*> unread_;
  std::vector<std::string_view> respelled_;  // headers whose neighbours are those at their real paths
  bool sure_ = true;
};

// Takes the probe's answer off the end of the output.
std::optional<std::size_t> take_counter(std::string_view& output) {
  const std::string_view label = leading_word(trim(counter_probe));
  const std::size_t at = output.rfind(label);
  if (at == std::string_view::npos) return std::nullopt;
  const auto value = parse_number(trim(output.substr(at + label.size())));
  output = output.substr(0, at);
  return value;
}

}  // namespace

void Pass::add_files_to(InputList& inputs) const {
  for (const auto& [path, header] : found) {
    if (header) inputs.add_file(path, header->content, header->settled_identity());
  }
}

std::unique_ptr<Pass> run_pass(const Context& context, const PassRequest& request) {
  constexpr int most_runs = 3;
  for (int run = 1;; ++run) {
    auto pass = std::make_unique<Pass>();
    Observed observed = context.compiler.preprocess(request.flags, request.file);
    pass->process = std::move(observed.process);
    std::string_view output = pass->process.standard_output;
    const auto counter = request.has_counter_probe ? take_counter(output) : std::nullopt;
    if (request.has_counter_probe ? !counter : !pass->process.ok()) return pass;
    pass->counter = counter.value_or(0);
    pass->transcript = read_transcript(output);
    if (!pass->transcript || Reconstruction(context, request, *pass, observed.trace).run() || run == most_runs)
      return pass;
  }
}

}  // namespace fatwood::preprocess
