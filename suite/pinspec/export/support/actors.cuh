// Lives from its first task on, so that it keeps its CUDA error state.
struct Thread {
  pthread_t id;
  sem_t ordered, done;
  pthread_barrier_t* barrier;
  Task task;
  Observation result;
  void begin(Task next) {
    if (!task) {
      sem_init(&ordered, 0, 0);
      sem_init(&done, 0, 0);
      if (pthread_create(&id, nullptr, serve, this)) give_up("pthread_create", "it failed");
    }
    task = next;
    sem_post(&ordered);
  }
  const Observation& end() {
    while (sem_wait(&done)) {}
    return result;
  }
  static void* serve(void* address) {
    for (Thread* self = (Thread*)address;; sem_post(&self->done)) {
      while (sem_wait(&self->ordered)) {}
      if (self->barrier) pthread_barrier_wait(self->barrier);
      self->result = perform(self->task);
    }
  }
};

static void in_thread(Thread& thread, Task task) {
  thread.begin(task);
  seen = thread.end();
}

// Starts `count` threads together, which take the tasks in turn, and collects their statuses.
static void run_together(int count, std::initializer_list<Task> tasks, const char** statuses) {
  static Thread threads[256];
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, nullptr, count);
  for (int i = 0; i < count; i++) {
    threads[i].barrier = &barrier;
    threads[i].begin(tasks.begin()[i % tasks.size()]);
  }
  for (int i = 0; i < count; i++) statuses[i] = threads[i].end().fields[0].value;
}

static bool all_succeed(int count, std::initializer_list<Task> tasks) {
  const char* statuses[256];
  run_together(count, tasks, statuses);
  for (int i = 0; i < count; i++)
    if (!record(statuses[i])) return false;
  return true;
}

// Observes how many threads ended with each status.
static void race(int count, std::initializer_list<Task> tasks) {
  const char* statuses[256];
  run_together(count, tasks, statuses);
  qsort(statuses, count, sizeof *statuses, [](const void* a, const void* b) { return strcmp(*(char**)a, *(char**)b); });
  char outcomes[256 * 80], *end = outcomes;
  for (int first = 0, next = 0; first < count; first = next) {
    while (next < count && !strcmp(statuses[first], statuses[next])) next++;
    end += sprintf(end, ", %d %s", next - first, statuses[first]);
  }
  observe("outcomes", outcomes + 2);
}

struct Child { pid_t pid; int orders[2], answers[2]; };

// The child is a copy of this program, so the address of a task means the same in both.
static void fork_child(Child& child) {
  if (pipe(child.orders) || pipe(child.answers) || (child.pid = fork()) < 0) give_up("fork", errno_name());
  if (child.pid) return (void)close(child.answers[1]);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  rlimit no_core = {1, 1};  // Linux ignores a limit of 0 when cores go to a handler.
  setrlimit(RLIMIT_CORE, &no_core);
  for (int number : FATAL_SIGNALS) signal(number, SIG_DFL);
  close(child.orders[1]);
  for (Task task; read(child.orders[0], &task, sizeof task) > 0;) {
    perform(task);
    if (write(child.answers[1], &seen, sizeof seen) < 0) break;
  }
  _exit(0);
}

// A crash ends only the child, whose later steps are then not run.
static void in_child(Child& child, Task task) {
  seen.count = 0;
  if (!child.pid || write(child.orders[1], &task, sizeof task) < 0) return;
  if (read(child.answers[0], &seen, sizeof seen) > 0) return;
  int status;
  waitpid(child.pid, &status, 0);
  child.pid = 0;
  char code[16];
  snprintf(code, sizeof code, "exit %d", WEXITSTATUS(status));
  WIFSIGNALED(status) ? observe("signal", signal_name(WTERMSIG(status))) : observe("status", code);
}
