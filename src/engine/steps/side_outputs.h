#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "action/action_cache.h"
#include "plan/request.h"
#include "store/store.h"

namespace fatwood {

// An empty file, removed on destruction, to which a compiler may write an object. Compilers name side outputs and
// profiles after the object without its suffix. So this differs from the usual object in the suffix alone, and neither
// replaces a file of the user's nor meets another build's.
class ObjectStandIn {
 public:
  explicit ObjectStandIn(const fs::path& usual);
  ObjectStandIn(const ObjectStandIn&) = delete;
  ObjectStandIn& operator=(const ObjectStandIn&) = delete;
  ~ObjectStandIn();

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

// Stores those of the written files that still exist, and whose names start with a stem or stand in the flags. Others
// are a wrapper's own business.
[[nodiscard]] std::vector<SideOutput> store_side_outputs(const std::set<std::string>& written, const Arguments& stems,
                                                         const Arguments& flags, const fs::path& working_directory,
                                                         const Store& store);

}  // namespace fatwood
