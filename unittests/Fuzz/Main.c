// tt-fuzz: compiles generated programs, and compares their runs with the interpreter's. A worker runs seed after seed
// in one process, and ends at the first that fails. The supervisor, which never touches a device, then reduces that
// program in other processes, and starts a new worker.

#include "Trial.h"

#include "../../tools/RunFlags.h"
#include "tt/Driver/Reduce.h"
#include "tt/Runtime/Runtime.h"
#include "tt/Support/Clock.h"
#include "tt/Support/File.h"

#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TRIAL_CPU_SECONDS = 60, TRIAL_SECONDS = 600, REDUCTION_CPU_SECONDS = 20 };

static const char usage[] =
    "usage: tt-fuzz [flags]\n"
    "  --target=T      a target of tt-opt, or '" PASSES_TARGET "' for random lists of passes; default sm_90a\n"
    "  --device=D      what runs the compiled program; default interp\n"
    "  --kind=K        only programs of this kind; --kind= lists them\n"
    "  --first=N       the first seed; default 0\n"
    "  --count=N       how many seeds; default 1000\n"
    "  --seconds=N     start no seed after this time\n"
    "  --failures=N    stop after so many; default 10\n"
    "  --out=FOLDER    reduce each failing program, and save it there as a test\n"
    "  --print         print the first seed's program as a test, and run nothing\n";

typedef struct settings {
  campaign campaign;
  int64_t first, count, seconds, failures;
  const char *out;
  bool prints;
  double start;
} settings;

/// Shared with the child processes.
typedef struct board {
  int64_t seed, counts[CRASHES + 1];
  finding finding;
} board;

/// A program that hangs ends its process.
static void run_in_time(const trial *t, const tt_text *text, bool after_each_pass, finding *f) {
  alarm(TRIAL_SECONDS);
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = TRIAL_CPU_SECONDS}, NULL);
  run_trial(t, text, after_each_pass, f);
}

static void wait_for(pid_t child, finding *f) {
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0) {
    perror("tt-fuzz: error: cannot run a child process");
    exit(2);
  }
  if (status) {
    f->verdict = CRASHES;
    snprintf(f->message, sizeof f->message, "%s", WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "an early exit");
  }
}

static bool is_over(const settings *s, const board *b) {
  return b->seed >= s->first + s->count || (s->seconds && tt_seconds() - s->start > (double)s->seconds);
}

/// While this is open, the driver keeps its context from one program to the next.
static tt_runtime *keep_context(const settings *s) {
  return s->campaign.device == TT_DEVICE_CUDA ? tt_cuda_open(&(tt_error){0}) : NULL;
}

static void work(const settings *s, board *b) {
  tt_runtime *gpu = keep_context(s);
  for (b->finding.verdict = AGREES; !is_over(s, b); b->seed++) {
    trial t;
    b->finding.verdict = CRASHES;
    make_trial(&s->campaign, (uint64_t)b->seed, &t, &(tt_error){0});
    run_in_time(&t, &t.text, false, &b->finding);
    free_trial(&t);
    if (b->finding.verdict != AGREES && b->finding.verdict != TOO_LARGE)
      break;
    b->counts[b->finding.verdict]++;
    b->finding.verdict = AGREES;
  }
  if (gpu)
    tt_runtime_close(gpu);
}

// Reduction

typedef struct search {
  const settings *settings;
  const trial *trial;
  const char *path;
  finding *finding, wanted;
  bool runs_apart; // since the failure may spoil the process or the device's context
} search;

static double cpu_seconds(int who) {
  struct rusage usage;
  getrusage(who, &usage);
  return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec);
}

static void run_apart(const trial *t, const tt_text *text, bool after_each_pass, finding *f) {
  pid_t child = fork();
  if (!child) {
    close(STDERR_FILENO);
    run_in_time(t, text, after_each_pass, f);
    _exit(0);
  }
  wait_for(child, f);
}

/// Whether two messages start with the same words.
static bool start_alike(const char *a, const char *b) {
  for (; *a && *a != ':' && !isdigit((unsigned char)*a); a++, b++)
    if (*a != *b)
      return false;
  return true;
}

static void save(const search *s, const tt_text *text) {
  tt_text test = {0};
  tt_error error;
  tt_text_printf(&test, "// %.*s\n", (int)strcspn(s->finding->message, "\n"), s->finding->message);
  print_trial(&s->settings->campaign, s->trial, text, &test);
  if (!tt_write_file(s->path, test.chars, tt_text_length(&test), &error))
    fprintf(stderr, "tt-fuzz: error: %s\n", error.message);
  tt_text_free(&test);
}

static bool fails_alike(const tt_text *text, void *data) {
  search *s = data;
  if (cpu_seconds(RUSAGE_SELF) + cpu_seconds(RUSAGE_CHILDREN) > REDUCTION_CPU_SECONDS)
    return false;
  (s->runs_apart ? run_apart : run_in_time)(s->trial, text, false, s->finding);
  bool alike = s->finding->verdict == s->wanted.verdict && start_alike(s->wanted.message, s->finding->message);
  if (alike)
    save(s, text);
  return alike;
}

/// Saves each step, so that nothing is lost if a candidate ends the process.
static void save_reduced(const settings *settings, board *b, trial *t) {
  const char *path = FORMAT(&t->w, "%s/%s-%" PRId64 ".mlir", settings->out, settings->campaign.target, b->seed);
  search s = {settings, t, path, &b->finding, b->finding, !strstr(b->finding.message, "changes a result")};
  t->run.interpreter.checks_races = true; // an edit may make one
  save(&s, &t->text);
  pid_t child = fork();
  if (!child) {
    if (!s.runs_apart)
      keep_context(settings);
    if (s.wanted.verdict != INVALID)
      tt_reduce(&t->text, 0, fails_alike, &s);
    run_in_time(t, &t->text, true, &b->finding);
    save(&s, &t->text);
    _exit(0);
  }
  wait_for(child, &b->finding);
  printf("  %s: %s\n", path, b->finding.message);
}

static void report(const settings *s, board *b) {
  static const char *const verdicts[] = {
      [INVALID] = "is invalid", [REFUSED] = "is refused", [DIFFERS] = "differs", [CRASHES] = "crashes"};
  trial t;
  make_trial(&s->campaign, (uint64_t)b->seed, &t, &(tt_error){0});
  printf("seed %" PRId64 " (%s) %s: %s\n", b->seed, t.kind, verdicts[b->finding.verdict], b->finding.message);
  fflush(stdout);
  b->counts[b->finding.verdict]++;
  if (s->out)
    save_reduced(s, b, &t);
  free_trial(&t);
}

static int supervise(const settings *s) {
  board *b = mmap(NULL, sizeof(board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (b == MAP_FAILED)
    abort();
  int64_t failures = 0;
  for (b->seed = s->first; !is_over(s, b) && failures < s->failures;) {
    fflush(stdout);
    pid_t child = fork();
    if (!child) {
      work(s, b);
      exit(0);
    }
    wait_for(child, &b->finding);
    if (b->finding.verdict != AGREES) {
      report(s, b);
      failures++, b->seed++;
    }
  }
  printf("%s on %s, seeds from %" PRId64 ": %" PRId64 " agree, %" PRId64 " need too much shared memory, %" PRId64
         " fail, in %.0f s of CPU time\n",
         s->campaign.target, s->campaign.device_name, s->first, b->counts[AGREES], b->counts[TOO_LARGE], failures,
         cpu_seconds(RUSAGE_CHILDREN));
  return failures || !b->counts[AGREES];
}

static bool parse_flag(int flag, settings *s, tt_error *error) {
  int64_t *number = flag == 'f' ? &s->first : flag == 'c' ? &s->count : flag == 's' ? &s->seconds : &s->failures;
  switch (flag) {
  case 't': s->campaign.target = optarg; return true;
  case 'k': s->campaign.kind = optarg; return true;
  case 'o': s->out = optarg; return true;
  case 'p': return s->prints = true;
  case 'd': return parse_device(s->campaign.device_name = optarg, &s->campaign.device, error);
  case '?': return tt_fail(error, "bad command line");
  default: {
    const char *rest = parse_count(optarg, number);
    return (rest && !*rest) || tt_fail(error, "expected a number, not '%s'", optarg);
  }
  }
}

int main(int argc, char **argv) {
  static const struct option flags[] = {
      {"target", required_argument, NULL, 't'},   {"device", required_argument, NULL, 'd'},
      {"kind", required_argument, NULL, 'k'},     {"first", required_argument, NULL, 'f'},
      {"count", required_argument, NULL, 'c'},    {"seconds", required_argument, NULL, 's'},
      {"failures", required_argument, NULL, 'F'}, {"out", required_argument, NULL, 'o'},
      {"print", no_argument, NULL, 'p'},          {0}};
  settings s = {
      {"sm_90a", NULL, "interp", TT_DEVICE_INTERPRETER}, .count = 1000, .failures = 10, .start = tt_seconds()};
  tt_error error;
  bool ok = true;
  for (int flag; ok && (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;)
    ok = parse_flag(flag, &s, &error);
  trial t = {0};
  tt_text test = {0};
  ok = ok && (optind == argc || tt_fail(&error, "it takes only flags")) &&
       make_trial(&s.campaign, (uint64_t)s.first, &t, &error);
  if (ok && s.prints) {
    print_trial(&s.campaign, &t, &t.text, &test);
    fputs(test.chars, stdout);
  }
  tt_text_free(&test);
  free_trial(&t);
  if (!ok)
    fprintf(stderr, "tt-fuzz: error: %s\n%s", error.message, usage);
  return !ok ? 2 : s.prints ? 0 : supervise(&s);
}
