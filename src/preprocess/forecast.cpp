#include "preprocess/forecast.h"

#include <unordered_set>
#include <utility>

#include "base/parallel.h"
#include "base/text.h"

namespace fatwood::preprocess {
namespace {

struct Target {
  std::string path;
  std::string searched_name;  // empty unless a stand-in at the head of the search path would be found instead
  HeaderPointer header;
};

class Forecaster {
 public:
  Forecaster(const Context& context, const Prefix& prefix)
      : context_(context), prefix_(prefix), resolver_(context.facts.search_path, context.files, nullptr) {}

  Forecast run(const std::vector<HeaderSearch>& includes, std::size_t enough) {
    for (const HeaderSearch& lookup : includes) follow(lookup);
    while (!pending_.empty() && forecast_.new_bytes < enough) {
      std::vector<Target> level = std::exchange(pending_, {});
      for_each_index(level.size(), 64,
                     [&](std::size_t index) { level[index].header = context_.headers.any_version(level[index].path); });
      for (const Target& target : level) {
        if (target.header) arrive(target);
      }
    }
    return std::move(forecast_);
  }

 private:
  void follow(const HeaderSearch& lookup) {
    const std::string& name = lookup.header.name;
    const bool beside = lookup.header.quoted && resolver_.has_file(lookup.beside, name);
    if (!followed_.insert(beside ? join_path(lookup.beside, name) : lookup.header.spelling()).second) return;
    for (Match& match : resolver_.find(lookup)) {
      const bool replaceable = match.folder != nullptr && !context_.flags.quote_folders && !contains(name, "..");
      pending_.push_back({.path = std::move(match.path), .searched_name = replaceable ? name : ""});
    }
  }

  void arrive(const Target& target) {
    const auto known = prefix_.knows(*target.header);
    const Repeat repeat = known && known->same_file ? known->repeat : Repeat::open;
    if (repeat == Repeat::once && !target.searched_name.empty()) {
      forecast_.finished_names.insert(target.searched_name);
      return;
    }
    if (repeat == Repeat::guarded || repeat == Repeat::maybe_once) return;
    if (!opened_.insert(target.header->identity.inode).second) return;
    if (!known) forecast_.new_bytes += target.header->identity.size;
    const std::string folder(split_path(target.path).folder);
    for (const HeaderName& header : target.header->facts.includes) follow({header, header.quoted ? folder : ""});
  }

  const Context& context_;
  const Prefix& prefix_;
  Resolver resolver_;
  Forecast forecast_;
  std::vector<Target> pending_;
  std::unordered_set<std::string> followed_;
  std::unordered_set<std::uint64_t> opened_;  // by inode, since "../x/" gives a file endless names
};

}  // namespace

Forecast forecast(const Context& context, const Prefix& prefix, const std::vector<HeaderSearch>& includes,
                  std::size_t enough) {
  return Forecaster(context, prefix).run(includes, enough);
}

}  // namespace fatwood::preprocess
