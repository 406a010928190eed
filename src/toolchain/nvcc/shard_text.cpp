#include "toolchain/nvcc/shard_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"

namespace fatwood {
namespace {

constexpr std::string_view selector_function =
    "__attribute__((host)) __attribute__((device)) constexpr unsigned long long fatwood_selector(const char* name) {"
    " unsigned long long sum = 0; while (*name) sum = (sum * 16777619 + (unsigned char)*name++) % 2147483647;"
    " return sum; } ";
constexpr std::string_view own_selector =
    "constexpr unsigned long long fatwood_own = ::fatwood_selector(__PRETTY_FUNCTION__);";
constexpr std::string_view left_out = R"(__asm__ volatile("// fatwood definition 0 selector 0");)";

template <class Body>
std::string with_bodies(const slicer::KernelText& text, const Body& body_of) {
  std::string joined;
  for (std::size_t number = 0; number < text.definitions.size(); ++number) {
    joined.append(text.definitions[number].before).append(body_of(number, text.definitions[number]));
  }
  return joined + text.rest;
}

// What is added has lines of its own, as messages quote the line.
std::string replacing_body(const slicer::KernelDefinition& kernel, std::string_view code) {
  return fmt::format("{}{}{}{}", kernel.opening, code, kernel.pragmas, kernel.closing);
}

std::string around_body(const slicer::KernelDefinition& kernel, std::string_view before, std::string_view after) {
  return fmt::format("{0}{1}{0}{2}{3}{4}{3}", kernel.opening, before, kernel.body, kernel.closing, after);
}

// Before the first token, on whose line it moves no other.
std::string with_selector_function(std::string text) {
  std::string_view rest = text;
  while (rest.starts_with('#') || rest.starts_with('\n')) take_line(rest);
  return text.insert(text.size() - rest.size(), selector_function);
}

// Of `((type)name)`.
std::string_view without_cast(std::string_view address) {
  std::size_t end = 2;
  for (int depth = 1; depth > 0 && end < address.size(); ++end)
    depth += address[end] == '(' ? 1 : address[end] == ')' ? -1 : 0;
  return address.substr(end, address.size() - end - 1);
}

// Of a kernel, only its symbol and what follows: its type has the stub's own names for aliases.
// Such as cuda::std::swap. It has no state, and much of the library comes with its class.
bool registers_function_object(std::string_view call) {
  return call.starts_with("__cudaRegisterVariable(") && contains(call, "(_ZN") && contains(call, "_INTERNAL_") &&
         contains(call, ",::cuda::std::") && contains(call, "::__cpo::") && call.ends_with(", 0, 1UL, 0, 0)");
}

std::multiset<std::string> registrations_in(std::string_view stub) {
  std::multiset<std::string> registrations;
  for (std::string_view call : split(stub, ';')) {
    call = trim(call);
    if (!call.starts_with("__cudaRegister") || !contains(call, ",") || registers_function_object(call)) continue;
    const std::size_t start =
        call.starts_with("__cudaRegisterEntry(") ? call.rfind(',', call.rfind(',') - 1) : call.find(',');
    registrations.insert(std::string(call.substr(0, call.find('('))).append(call.substr(start)));
  }
  return registrations;
}

}  // namespace

std::string with_all_kernels(const slicer::KernelText& text) {
  return with_bodies(text, [](std::size_t, const slicer::KernelDefinition& kernel) { return kernel.body; });
}

std::string with_empty_kernels(const slicer::KernelText& text, bool parses_templates) {
  return with_bodies(text, [&](std::size_t, const slicer::KernelDefinition& kernel) {
    if (!parses_templates || !kernel.is_users_template) return replacing_body(kernel, "");
    return kernel.can_nest ? around_body(kernel, "if constexpr (false) {", "}") : kernel.body;
  });
}

std::string with_tagged_kernels(const slicer::KernelText& text) {
  return with_selector_function(with_bodies(text, [](std::size_t number, const slicer::KernelDefinition& kernel) {
    return replacing_body(
        kernel, fmt::format(R"({} __asm__ volatile("// fatwood definition {} selector %0" :: "n"(fatwood_own));)",
                            own_selector, number));
  }));
}

std::string with_selected_kernels(const slicer::KernelText& text, const Selection& selection) {
  return with_selector_function(with_bodies(text, [&](std::size_t number, const slicer::KernelDefinition& kernel) {
    const auto chosen = selection.find(number);
    if (chosen == selection.end()) return replacing_body(kernel, left_out);
    if (chosen->second.empty()) return kernel.body;
    return around_body(kernel,
                       fmt::format("if constexpr ({} fatwood_own == {}) {{", own_selector,
                                   fmt::join(chosen->second, " || fatwood_own == ")),
                       fmt::format("}} else {}", left_out));
  }));
}

// As in `__cudaRegisterEntry(__T6, ((void ( *)(int *))k<int, (int)8> ), _Z1kIiLi8EEvPT_, 128);`.
std::map<std::string_view, std::string> addresses_in(std::string_view stub) {
  std::map<std::string_view, std::string> addresses;
  for (std::string_view call : split(stub, ';')) {
    if (!trim(call).starts_with("__cudaRegisterEntry(")) continue;
    call = call.substr(call.find(',') + 1, call.rfind(',') - call.find(',') - 1);
    if (!contains(call, ",")) continue;
    std::string_view address = trim(call.substr(0, call.rfind(',')));
    // Aliases, lambdas and local types go by names of the stub's own. The cast only matters among overloads.
    if (contains(address, "_Z") && address.starts_with("((")) address = without_cast(address);
    if (contains(address, "__nv_") || contains(address, "_Z")) continue;
    addresses[trim(call.substr(call.rfind(',') + 1))] = replace_all(address, "_NV_ANON_NAMESPACE::", "");
  }
  return addresses;
}

std::size_t count_kernels(std::string_view stub) {
  return std::ranges::count_if(split(stub, ';'),
                               [](std::string_view call) { return contains(call, "__cudaRegisterEntry("); });
}

// As in `__cudaRegisterVariable(__T6, __shadow_var(_ZN1a1bE,::a::b), 0, 1UL, 0, 0);`.
std::vector<std::string> variables_in(std::string_view stub) {
  std::vector<std::string> names;
  for (const std::string_view call : split(stub, ';')) {
    const std::vector<std::string_view> arguments = split(call, ',');
    if (trim(call).starts_with("__cudaRegisterVariable(") && arguments.size() > 2 &&
        !registers_function_object(trim(call))) {
      names.emplace_back(arguments[2].substr(0, arguments[2].rfind(')')));
    }
  }
  return names;
}

std::string with_function_objects(std::string ptx, std::string_view stub) {
  std::string declarations;
  for (const std::string_view call : split(stub, ';')) {
    if (!registers_function_object(trim(call))) continue;
    const std::string_view symbol = leading_word(call.substr(call.find("_ZN")));
    if (!contains(ptx, symbol)) declarations += fmt::format(".global .align 1 .b8 {}[1];\n", symbol);
  }
  return ptx.insert(ptx.find('\n', ptx.find(".address_size")) + 1, declarations);
}

bool registers_the_same(std::string_view one, std::string_view other) {
  return registrations_in(one) == registrations_in(other);
}

std::string instantiating(const std::vector<std::string>& addresses) {
  return fmt::format("\nconst void* fatwood_kernels[] = {{\n(const void*){}}};\n",
                     fmt::join(addresses, ",\n(const void*)"));
}

std::optional<KernelTag> tag_in(std::string_view ptx) {
  const std::string_view tag = ptx.substr(std::min(ptx.find("// fatwood definition "), ptx.size()));
  const auto definition = number_after(tag, "definition");
  const auto selector = number_after(tag, "selector");
  return definition && selector ? std::optional(KernelTag{*definition, *selector}) : std::nullopt;
}

}  // namespace fatwood
