#pragma once

#include <cstddef>
#include <list>
#include <mutex>
#include <optional>
#include <string>

namespace fatwood {

// What a build is doing at the moment. Any number of threads may use it.
class Progress {
 public:
  // Lists a step as under way for as long as it lives.
  class Step {
   public:
    Step(Progress& progress, const std::string& name);
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;
    ~Step();

   private:
    Progress& progress_;
    std::list<std::string>::iterator position_;
  };

  void add_file();
  void finish_file();
  void add_kernels(std::size_t count);
  void finish_kernels(std::size_t count);

  // Such as "3.2 s, 1/4 files, 20/96 kernels: cicc compute_90, 2 x compile". Nothing early in a build, or soon after
  // the last line.
  [[nodiscard]] std::optional<std::string> line_if_due(double seconds);

 private:
  std::mutex mutex_;
  std::list<std::string> steps_;
  std::size_t files_ = 0;
  std::size_t finished_files_ = 0;
  std::size_t kernels_ = 0;
  std::size_t finished_kernels_ = 0;
  double due_ = 0.5;
};

}  // namespace fatwood
