#include "cuda-sim/driver/ptxas.hpp"

#include <spawn.h>
#include <sys/wait.h>

#include <charconv>
#include <filesystem>
#include <vector>

#include "cuda-sim/base/file.hpp"

namespace craton::sim {
namespace {

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "cuda-sim-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), path_);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string operator/(std::string_view name) const { return fmt::format("{}/{}", path_, name); }

 private:
  std::string path_;
};

// Returns whether the program succeeded.
bool run(std::vector<std::string> command, const std::string& log) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (error == 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) error = errno;
  if (error != 0) throw std::system_error(error, std::generic_category(), command[0]);
  return status == 0;
}

}  // namespace

std::string assemble(const std::string& ptxas, std::string_view ptx, int architecture, CodeForm form) {
  TemporaryFolder folder;
  std::string source = folder / "module.ptx";
  File(source, O_WRONLY | O_CREAT).write_at(0, ptx.data(), ptx.size());
  std::vector<std::string> command = {ptxas, "-v", fmt::format("-arch=sm_{}", architecture), "-o", folder / "cubin",
                                      source};
  if (form == CodeForm::Relocatable) command.emplace_back("-c");
  bool succeeded = run(std::move(command), folder / "log");
  std::string log = File(folder / "log", O_RDONLY).read_rest();
  if (!succeeded) {
    violate(CUDA_ERROR_INVALID_PTX, "refused for sm_{}: {}", architecture, log.substr(0, log.find('\n')));
  }
  return log;
}

std::optional<int> registers_in_log(std::string_view log, std::string_view kernel) {
  constexpr std::string_view kUsed = ": Used ";
  size_t used = log.find(kUsed, log.find(fmt::format("entry function '{}'", kernel)));
  if (used == std::string_view::npos) return std::nullopt;
  int registers = 0;
  std::from_chars(log.begin() + used + kUsed.size(), log.end(), registers);
  return registers;
}

}  // namespace craton::sim
