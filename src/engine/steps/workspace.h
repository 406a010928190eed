#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

namespace fatwood {

// The files that a unit's steps hand to each other. They live in memory, and reach the disk only for a tool that has
// to run. Any number of threads may use it.
class Workspace {
 public:
  explicit Workspace(TemporaryFolder folder) : folder_(std::move(folder)) {}

  [[nodiscard]] const fs::path& folder() const { return folder_.path(); }

  // `make` is called by the first thread that wants the content.
  void add(const std::string& name, std::function<std::string()> make);
  void give(const std::string& name, std::string text);
  void add_stored(const std::string& name, MappedFile blob);
  // A file that a tool has written into the folder. Mentions of the folder are taken out if `portable` is set.
  void add_written(const std::string& name, bool portable);
  // Makes it as if the file had never been added.
  void withhold(const std::string& name);

  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::string_view content(const std::string& name) const;
  void put_on_disk(const std::string& name) const;

 private:
  struct File {
    std::mutex mutex;
    std::function<std::string()> make;
    std::string text;
    MappedFile blob;
    bool on_disk = false;
    bool withheld = false;
  };

  File& create(const std::string& name);
  [[nodiscard]] File& find(const std::string& name) const;

  TemporaryFolder folder_;
  mutable std::mutex mutex_;
  std::map<std::string, std::unique_ptr<File>> files_;
};

}  // namespace fatwood
