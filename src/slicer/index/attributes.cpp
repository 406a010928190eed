#include "slicer/index/attributes.h"

namespace fatwood::slicer {
namespace {

// These do nothing unless their declaration is used. Any other attribute might, as `constructor` and `used` do.
constexpr std::string_view passive =
    "visibility nodiscard maybe_unused deprecated unused noreturn nonnull const pure nothrow leaf always_inline "
    "artificial noinline aligned alignas packed may_alias malloc alloc_size alloc_align access format format_arg "
    "warn_unused_result returns_nonnull returns_twice abi_tag mode vector_size ext_vector_type no_unique_address cold "
    "hot flatten target min_vector_width nodebug sentinel warning error unavailable lifetimebound no_sanitize "
    "no_sanitize_address no_sanitize_undefined no_sanitize_thread no_sanitize_memory optimize noclone nonstring "
    "transparent_union warn_unused type_visibility preferred_name exclude_from_explicit_instantiation "
    "using_if_exists diagnose_if enable_if overloadable pass_object_size trivial_abi tls_model externally_visible "
    "assume_aligned regparm host launch_bounds maxnreg cluster_dims grid_constant forceinline nv_pure inline_hint "
    "device_builtin_texture_type device_builtin_surface_type fd_arg fd_arg_read fd_arg_write";

constexpr std::string_view memory_spaces = "device constant shared managed";

// The compiler has its own definition of such a function, or makes a host stub of it, and would miss no body.
constexpr std::string_view compiler_defined = "gnu_inline device_builtin cudart_builtin global";

void read_list(const Text& text, Range list, std::vector<Attribute>& found) {
  for (Position at = list.begin; at < list.end; ++at) {
    Attribute attribute{.text = {at, at}};
    for (; at < list.end && text[at] != Word::comma; at = text.step(at)) {
      if (text[at] == Word::open_paren) {
        attribute.arguments = {at + 1, text.partner(at)};
      } else {
        attribute.name = text.spelling(at);
      }
    }
    attribute.text.end = at;
    attribute.name = without_underscores(attribute.name);
    if (!attribute.text.empty()) found.push_back(attribute);
  }
}

}  // namespace

std::string_view without_underscores(std::string_view name) {
  const bool has_them = name.size() > 4 && name.starts_with("__") && name.ends_with("__");
  return has_them ? name.substr(2, name.size() - 4) : name;
}

std::vector<Attribute> attributes_in(const Text& text, Range run) {
  std::vector<Attribute> found;
  for (Position at = run.begin; at < run.end; at = text.step(at)) {
    if (!is_opener(text[at])) continue;
    const Position close = text.partner(at);
    if (text[at - 1] == Word::alignas_) {
      found.push_back({"alignas", {at - 1, close + 1}, {at + 1, close}});
    } else {
      read_list(text, {at + 2, close - 1}, found);
    }
  }
  return found;
}

void apply_attributes(const Text& text, Range run, Traits& traits) {
  for (const Attribute& attribute : attributes_in(text, run)) {
    traits.on_host |= attribute.name == "host";
    traits.is_kernel |= attribute.name == "global";
    if (is_listed(passive, attribute.name)) continue;
    if (is_listed(memory_spaces, attribute.name)) {
      traits.on_device = true;
    } else if (is_listed(compiler_defined, attribute.name)) {
      traits.needs_body = true;
    } else {
      traits.acts_unnamed = true;
    }
  }
}

}  // namespace fatwood::slicer
