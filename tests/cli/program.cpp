#include "tests/cli/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <iterator>
#include <system_error>
#include <utility>

namespace ketwarp::test {
namespace {

std::string contents(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

void redirect(posix_spawn_file_actions_t& actions, int stream, int descriptor, const std::string& capture) {
  if (descriptor >= 0) {
    posix_spawn_file_actions_adddup2(&actions, descriptor, stream);
  } else {
    posix_spawn_file_actions_addopen(&actions, stream, capture.c_str(), O_WRONLY | O_CREAT, 0600);
  }
}

}  // namespace

Process::Process(Words arguments, const std::string& input, Redirection redirection) {
  std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("ketwarp").string();
  std::vector<char*> argv = {program.data()};
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const std::string input_path = folder_.write("in", input);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input_path.c_str(), O_RDONLY, 0);
  redirect(actions, STDOUT_FILENO, redirection.out, folder_.path() + "/out");
  redirect(actions, STDERR_FILENO, redirection.err, folder_.path() + "/err");

  // The tests may themselves run as a background job, which ignores SIGINT.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all_signals;
  sigfillset(&all_signals);
  posix_spawnattr_setsigdefault(&attributes, &all_signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  const int error = posix_spawn(&id_, program.c_str(), &actions, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), program);
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::interrupt() const {
  if (id_ != 0) kill(id_, SIGINT);
}

Outcome Process::wait() {
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          .out = contents(folder_.path() + "/out"),
          .err = contents(folder_.path() + "/err")};
}

}  // namespace ketwarp::test
