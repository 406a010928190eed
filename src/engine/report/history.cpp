#include "engine/report/history.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/binary.h"

namespace fatwood {
namespace {

constexpr std::string_view record_kind = "history";

// Both directions go through one list of fields, so that they cannot drift apart.
template <typename Codec, typename Value>
void transfer(Codec& codec, Value& value) {
  using Plain = std::remove_const_t<Value>;
  const auto fields = [&](auto&... field) { (transfer(codec, field), ...); };
  if constexpr (std::is_same_v<Plain, History>) {
    fields(value.request, value.tools.high, value.tools.low, value.slice, value.units, value.steps, value.error,
           value.seconds, value.ended_ns);
  } else if constexpr (std::is_same_v<Plain, Request>) {
    fields(value.name, value.product, value.sources, value.generated, value.cxx, value.nvcc, value.link_flags,
           value.library_roots, value.working_directory, value.environment);
  } else if constexpr (std::is_same_v<Plain, Source>) {
    fields(value.path, value.language, value.flags);
  } else if constexpr (std::is_same_v<Plain, GeneratedFile>) {
    fields(value.path, value.text);
  } else if constexpr (std::is_same_v<Plain, UnitReport>) {
    fields(value.source, value.mode, value.reason, value.cause, value.sliced_output, value.tokens, value.kept_tokens,
           value.steps);
  } else if constexpr (std::is_same_v<Plain, StepReport>) {
    fields(value.name, value.start, value.seconds, value.peak_memory, value.cached);
  } else {
    codec(value);
  }
}

struct Encoder {
  BinaryWriter writer;

  void operator()(const std::string& text) { writer.text(text); }
  void operator()(const fs::path& path) { writer.text(path.native()); }
  void operator()(double number) { writer.number(std::bit_cast<std::uint64_t>(number)); }
  void operator()(const Environment& environment) {
    Environment kept = tool_variables(environment);
    kept["PATH"] = variable(environment, "PATH");
    writer.number(kept.size());
    for (const auto& [name, value] : kept) writer.text(name).text(value);
  }
  template <typename Item>
  void operator()(const std::vector<Item>& items) {
    writer.number(items.size());
    for (const Item& item : items) transfer(*this, item);
  }
  template <typename Number>
  void operator()(const Number& number) {
    writer.number(static_cast<std::uint64_t>(number));
  }
};

struct Decoder {
  BinaryReader reader;

  void operator()(std::string& text) { text = reader.text(); }
  void operator()(fs::path& path) { path = reader.text(); }
  void operator()(double& number) { number = std::bit_cast<double>(reader.number()); }
  void operator()(Environment& environment) {
    for (std::size_t left = reader.count(); left > 0; --left) {
      const std::string name(reader.text());
      environment[name] = reader.text();
    }
  }
  template <typename Item>
  void operator()(std::vector<Item>& items) {
    items.resize(reader.count());
    for (Item& item : items) transfer(*this, item);
  }
  template <typename Number>
  void operator()(Number& number) {
    number = static_cast<Number>(reader.number());
  }
};

std::optional<History> read_at(const Store& store, const Digest& key) {
  const auto record = store.read_record(record_kind, key);
  if (!record) return std::nullopt;
  Decoder decoder{BinaryReader(*record)};
  History history;
  transfer(decoder, history);
  // Records from before these fields end here.
  if (!decoder.reader.at_end()) transfer(decoder, history.request.linker);
  if (!decoder.reader.at_end()) transfer(decoder, history.request.hipcc);
  if (!decoder.reader.at_end()) transfer(decoder, history.not_kept);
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

const StepReport* History::find_step(const fs::path& source, std::string_view name) const {
  const auto unit = std::ranges::find(units, source, &UnitReport::source);
  if (unit == units.end()) return nullptr;
  const auto step = std::ranges::find(unit->steps, name, &StepReport::name);
  return step == unit->steps.end() || step->cached ? nullptr : &*step;
}

void write_history(const Store& store, const History& history) {
  Encoder encoder;
  transfer(encoder, history);
  transfer(encoder, history.request.linker);
  transfer(encoder, history.request.hipcc);
  transfer(encoder, history.not_kept);
  store.put_record(record_kind, digest_of(history.request.name), encoder.writer.bytes());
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
