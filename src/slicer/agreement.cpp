#include "slicer/agreement.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

namespace fatwood::slicer {
namespace {

class UsersCode {
 public:
  explicit UsersCode(const Index& index) : text_(index.text), is_declared_(index.text.words()) {
    for (const Symbol& symbol : index.symbols) is_declared_[symbol.name] = 1;
    for (const Declaration& declaration : index.declarations) {
      const Traits& traits = declaration.traits;
      if (!traits.user) continue;
      const Range range = declaration.own_text();
      const bool is_for_device = traits.is_kernel || (traits.on_device && !traits.on_host);
      const Position body = is_for_device && declaration.has_body() ? declaration.tail : range.end;
      for (Position at = range.begin; at < range.end; ++at) (at < body ? others : device_bodies).push_back(at);
    }
  }

  [[nodiscard]] bool spells_alike(const std::vector<Position>& own, const UsersCode& other,
                                  const std::vector<Position>& others_own) const {
    return std::ranges::equal(
        own, others_own, [&](Position one, Position two) { return text_.spelling(one) == other.text_.spelling(two); });
  }

  [[nodiscard]] bool names_what_lacks_in(const std::vector<Position>& own, const UsersCode& other) const {
    return std::ranges::any_of(own, [&](Position at) {
      if (!is_identifier(text_[at]) || is_declared_[text_[at]] == 0) return false;
      const Word word = other.text_.words().find(text_.spelling(at));
      return word == Word::end || other.is_declared_[word] == 0;
    });
  }

  std::vector<Position> device_bodies;
  std::vector<Position> others;

 private:
  const Text& text_;
  PerWord<std::uint8_t> is_declared_;
};

}  // namespace

Agreement agreement_between(const Index& host, const Index& device) {
  const UsersCode on_host(host);
  const UsersCode on_device(device);
  if (!on_host.spells_alike(on_host.others, on_device, on_device.others)) return {false, false};
  return {.on_host_code = !on_host.names_what_lacks_in(on_host.others, on_device),
          .on_kernels = on_host.spells_alike(on_host.device_bodies, on_device, on_device.device_bodies) &&
                        !on_device.names_what_lacks_in(on_device.device_bodies, on_host)};
}

}  // namespace fatwood::slicer
