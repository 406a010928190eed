#include "engine/report/history.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/codec.h"

namespace fatwood {

template <>
struct Stored<History> {
  static constexpr std::tuple members{&History::request, &History::tools, &History::slice,   &History::units,
                                      &History::steps,   &History::error, &History::seconds, &History::ended_ns};
};
template <>
struct Stored<Request> {
  static constexpr std::tuple members{&Request::name,       &Request::product,       &Request::sources,
                                      &Request::generated,  &Request::cxx,           &Request::nvcc,
                                      &Request::link_flags, &Request::library_roots, &Request::working_directory,
                                      &Request::environment};
};
template <>
struct Stored<Source> {
  static constexpr std::tuple members{&Source::path, &Source::language, &Source::flags};
};
template <>
struct Stored<GeneratedFile> {
  static constexpr std::tuple members{&GeneratedFile::path, &GeneratedFile::text};
};
template <>
struct Stored<UnitReport> {
  static constexpr std::tuple members{&UnitReport::source,      &UnitReport::mode,          &UnitReport::reason,
                                      &UnitReport::cause,       &UnitReport::sliced_output, &UnitReport::tokens,
                                      &UnitReport::kept_tokens, &UnitReport::steps};
};
template <>
struct Stored<StepReport> {
  static constexpr std::tuple members{&StepReport::name, &StepReport::start, &StepReport::seconds,
                                      &StepReport::peak_memory, &StepReport::cached};
};
template <>
struct Stored<KernelReport> {
  static constexpr std::tuple members{&KernelReport::symbol, &KernelReport::seconds, &KernelReport::reused};
};

namespace {

constexpr std::string_view record_kind = "history";

// A record may end before any of these.
void for_each_optional_field(auto& history, const auto& visit) {
  visit(history.request.linker);
  visit(history.request.hipcc);
  visit(history.not_kept);
  visit(history.request.lazy_compiler);
  for (auto& unit : history.units) {
    visit(unit.why_unsplit);
    visit(unit.kernels);
    visit(unit.device_object);
    visit(unit.earlier_device_object);
  }
}

std::optional<History> read_at(const Store& store, const Digest& key) {
  const auto record = store.read_record(record_kind, key);
  if (!record) return std::nullopt;
  BinaryReader reader(*record);
  History history;
  decode(reader, history);
  for_each_optional_field(history, [&](auto& field) {
    if (!reader.at_end()) decode(reader, field);
  });
  return history;
}

std::string differing_flag(const Arguments& before, const Arguments& now) {
  for (const std::string& flag : now) {
    if (std::ranges::count(before, flag) == 0) return fmt::format("the flag {} is new", flag);
  }
  for (const std::string& flag : before) {
    if (std::ranges::count(now, flag) == 0) return fmt::format("the flag {} is gone", flag);
  }
  return "its flags are in another order";
}

}  // namespace

Request History::request_for_now() const {
  Request again = request;
  again.environment = with_others_of_this_process(request.environment);
  return again;
}

const StepReport* History::find_step(const fs::path& source, std::string_view name) const {
  const auto unit = std::ranges::find(units, source, &UnitReport::source);
  if (unit == units.end()) return nullptr;
  const auto step = std::ranges::find(unit->steps, name, &StepReport::name);
  return step == unit->steps.end() || step->cached ? nullptr : &*step;
}

void write_history(const Store& store, History history) {
  const std::string path = variable(history.request.environment, "PATH");
  history.request.environment = tool_variables(history.request.environment);
  history.request.environment["PATH"] = path;
  BinaryWriter writer;
  encode(writer, history);
  for_each_optional_field(history, [&](const auto& field) { encode(writer, field); });
  store.put_record(record_kind, digest_of(history.request.name), writer.bytes());
}

std::optional<History> read_history(const Store& store, std::string_view name) {
  return read_at(store, digest_of(name));
}

std::vector<History> read_histories(const Store& store) {
  std::vector<History> histories;
  for (const Digest& key : store.record_keys(record_kind)) {
    if (auto history = read_at(store, key)) histories.push_back(std::move(*history));
  }
  std::ranges::sort(histories, std::greater(), &History::ended_ns);
  return histories;
}

std::string what_differs(const std::optional<History>& last, const History& now, const Source& source) {
  if (!last) return "this is its first build";
  const Request& before = last->request;
  const auto old_source = std::ranges::find(before.sources, source.path, &Source::path);
  if (old_source == before.sources.end()) return "the last build did not have this file";
  const std::string* old_text = generated_text(before, *old_source);
  const std::string* text = generated_text(now.request, source);
  if (old_text != nullptr && text != nullptr && *old_text != *text) return "its text has changed";
  if (old_source->flags != source.flags) return differing_flag(old_source->flags, source.flags);
  for (const Environment* one : {&before.environment, &now.request.environment}) {
    for (const auto& [name, value] : tool_variables(*one)) {
      if (variable(before.environment, name) != variable(now.request.environment, name)) return name + " has changed";
    }
  }
  if (last->tools != now.tools) return "a compiler, the assembler or the linker has changed";
  if (last->slice != now.slice) return "FATWOOD_SLICE has changed";
  if (before.working_directory != now.request.working_directory) return "the build directory has changed";
  if (!last->not_kept.empty()) return "the last build was not kept";
  return last->error.empty() ? "the store has no result for it" : "the last build failed";
}

}  // namespace fatwood
