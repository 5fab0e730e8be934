// The disk cache, as tt_compile uses it.

#include "Sources.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROCESSES = 6, LIMIT = 1 << 20 };

static char folder[64];

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

static int enter_folder(void **state) {
  (void)state;
  return !mkdtemp(strcpy(folder, "/tmp/tiletools-cache-XXXXXX")) || chdir(folder);
}

static int remove_folder(void **state) {
  (void)state;
  return chdir("/") || nftw(folder, remove_file, 8, FTW_DEPTH | FTW_PHYS);
}

typedef struct contents {
  size_t files, bytes;
  char first[128];
  ino_t inode; // of the first
} contents;

static contents look(const char *pattern) {
  glob_t found = {0};
  contents c = {0};
  glob(pattern, 0, NULL, &found);
  for (size_t i = c.files = found.gl_pathc; i--;) {
    struct stat status;
    assert_false(stat(found.gl_pathv[i], &status));
    c.bytes += (size_t)status.st_size;
    c.inode = status.st_ino;
    snprintf(c.first, sizeof c.first, "%s", found.gl_pathv[i]);
  }
  globfree(&found);
  return c;
}

static bool compiles(const char *source, const char *option) {
  const char *options[] = {"cache=new/cache", "target=gfx942", option, NULL};
  tt_program *program = tt_compile(source, strlen(source), options, &(tt_error){0});
  bool ok = program && tt_program_entry(program, 0);
  tt_program_free(program);
  return ok;
}

#define ENTRIES "new/cache/*/*"

static void hits_only_for_the_same_input(void **state) {
  (void)state;
  assert_true(compiles(scale_source, "cache=off"));
  assert_int_equal(look("*").files, 0);
  assert_true(compiles(scale_source, NULL));
  contents first = look(ENTRIES);
  assert_true(compiles(scale_source, "cache-size=500"));
  assert_int_equal(look(ENTRIES).files, 1);
  assert_int_equal(look(ENTRIES).inode, first.inode);
  assert_true(compiles(scale_source, "num-warps=2") && compiles(scale_source, "target=gfx90a"));
  assert_true(compiles(scale_source, "fp-fusion=off") && compiles(twice_source, NULL));
  assert_false(compiles("tt.nothing", NULL));
  assert_int_equal(look(ENTRIES).files, 5);
}

static void replaces_a_damaged_entry(void **state) {
  (void)state;
  assert_true(compiles(scale_source, NULL));
  contents whole = look(ENTRIES);
  assert_false(truncate(whole.first, (off_t)whole.bytes / 2));
  assert_true(compiles(scale_source, NULL));
  assert_int_equal(look(ENTRIES).bytes, whole.bytes);
}

static void works_without_a_usable_folder(void **state) {
  (void)state;
  fclose(fopen("new", "w"));
  assert_true(compiles(scale_source, NULL));
}

static bool dies_before_rename;

/// Takes the place of the C library's, to leave what a kill in the middle of a write does.
__attribute__((visibility("default"))) int rename(const char *from, const char *to) {
  if (dies_before_rename && !truncate(from, 100))
    raise(SIGKILL);
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

static void survives_a_kill(void **state) {
  (void)state;
  int status;
  if (!fork()) {
    dies_before_rename = true;
    _exit(compiles(scale_source, "target=cpu"));
  }
  wait(&status);
  assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  assert_int_equal(look(ENTRIES ".part").bytes, 100);
  assert_int_equal(look(ENTRIES).files, 1);
  assert_true(compiles(scale_source, "target=cpu"));
  assert_int_equal(look(ENTRIES).files, 2);
}

/// Each entry holds a name of 10 KB three times, and a shard has room for 64 KB.
static void processes_share_a_limit(void **state) {
  (void)state;
  assert_true(compiles(scale_source, "target=cpu"));
  char foreign[160];
  snprintf(foreign, sizeof foreign, "%s.mine", look(ENTRIES).first);
  fclose(fopen(foreign, "w"));
  for (int p = 0; p < PROCESSES; p++)
    if (!fork()) {
      static char source[32 << 10];
      bool ok = !setenv("TILETOOLS_CACHE_SIZE", "1", 1);
      for (int i = 0; i < 24; i++) {
        snprintf(source, sizeof source, "func.func @f%0*d() { return }", 10 << 10, p / 2 * 24 + i);
        ok &= compiles(source, "target=cpu");
      }
      _exit(!ok);
    }
  for (int p = 0, status; p < PROCESSES; p++)
    assert_true(wait(&status) > 0 && !status);
  assert_in_range(look(ENTRIES).bytes, LIMIT / 4, LIMIT);
  assert_false(access(foreign, F_OK));
}

int main(void) {
#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, remove_folder)
  const struct CMUnitTest tests[] = {IN_FOLDER(hits_only_for_the_same_input), IN_FOLDER(replaces_a_damaged_entry),
                                     IN_FOLDER(works_without_a_usable_folder), IN_FOLDER(survives_a_kill),
                                     IN_FOLDER(processes_share_a_limit)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
