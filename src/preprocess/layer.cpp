// A saved layer is a record of the kind "prefix": the fields of Layer in their order, in the encoding of base/binary.h.
#include "preprocess/layer.h"

#include <utility>

#include "base/binary.h"
#include "base/error.h"

namespace fatwood::preprocess {
namespace {

constexpr std::string_view record_kind = "prefix";

Layer decode(std::string_view bytes) {
  BinaryReader in(bytes);
  Layer layer{.inputs = read_inputs(in)};
  layer.lookups.resize(in.count());
  for (HeaderSearch& lookup : layer.lookups) {
    lookup = {{std::string(in.text()), in.number() != 0}, std::string(in.text()), in.number() != 0};
  }
  layer.resolution = in.digest();
  layer.why_unsaved = in.text();
  layer.needs_whole = in.number() != 0;
  layer.text = in.digest();
  layer.macros.resize(in.count());
  for (Layer::MacroLine& line : layer.macros) line = {std::string(in.text()), std::string(in.text())};
  layer.counter = in.number();
  layer.ends_in_system_token = in.number() != 0;
  layer.files.resize(in.count());
  for (Layer::File& file : layer.files) file = {std::string(in.text()), in.digest(), static_cast<Repeat>(in.number())};
  layer.forbidden_names = in.texts();
  layer.pushed_names = in.texts();
  layer.quoted_names_in_macros = in.texts();
  return layer;
}

std::string encode(const Layer& layer) {
  BinaryWriter out;
  write_inputs(out, layer.inputs);
  out.number(layer.lookups.size());
  for (const HeaderSearch& lookup : layer.lookups) {
    out.text(lookup.header.name).number(lookup.header.quoted).text(lookup.beside).number(lookup.everywhere);
  }
  out.digest(layer.resolution).text(layer.why_unsaved).number(layer.needs_whole);
  out.digest(layer.text).number(layer.macros.size());
  for (const Layer::MacroLine& line : layer.macros) out.text(line.text).text(line.flags);
  out.number(layer.counter).number(layer.ends_in_system_token).number(layer.files.size());
  for (const Layer::File& file : layer.files) {
    out.text(file.path).digest(file.content).number(static_cast<std::uint64_t>(file.repeat));
  }
  out.texts(layer.forbidden_names).texts(layer.pushed_names).texts(layer.quoted_names_in_macros);
  return out.bytes();
}

}  // namespace

void save_layer(const Store& store, const Digest& key, const Layer& layer) {
  store.put_record(record_kind, key, encode(layer));
}

ActionResult result_of_layer(const Store& store, Layer layer) {
  ActionResult result{.inputs = std::exchange(layer.inputs, {})};
  result.outputs = {store.put_blob(encode(layer))};
  if (layer.why_unsaved.empty()) result.outputs.push_back(layer.text);
  return result;
}

std::optional<Layer> layer_in(const Store& store, const ActionResult& result) {
  const auto blob = result.outputs.empty() ? std::nullopt : store.read_blob(result.outputs[0]);
  if (!blob || result.inputs.lists.empty()) return std::nullopt;
  Layer layer = decode(blob->text());
  layer.inputs = result.inputs;
  return layer;
}

std::optional<Layer> load_layer(const Store& store, const Digest& key) {
  const auto bytes = store.read_record(record_kind, key);
  try {
    return bytes ? std::optional(decode(*bytes)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

Digest resolve_all(const std::vector<HeaderSearch>& lookups, Resolver& resolver) {
  Hasher hasher;
  for (const HeaderSearch& lookup : lookups) {
    const std::vector<Match> matches = resolver.find(lookup);
    hasher.add(matches.size());
    for (const Match& match : matches) {
      hasher.add(std::uint64_t{match.folder != nullptr});
      if (match.folder != nullptr) hasher.add(match.folder->path).add(match.folder->spelling);
    }
  }
  return hasher.finish();
}

}  // namespace fatwood::preprocess
