// Runs the LLVM IR that was emitted for AMD's GPUs, once on_host.py has compiled it for the host. Each thread of a
// block is a coroutine, and the functions here stand for the chip's intrinsics and for OCKL's printing.

#pragma GCC visibility push(default)
#include "HostWaves.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { WAVE = 64, MOST_THREADS = 1024, STACK_BYTES = 1 << 17, LDS_START = 1 << 20, LDS_BYTES = 1 << 16 };

typedef struct meeting {
  unsigned arrived, round;
} meeting;

static struct {
  host_kernel *kernel;
  void **arguments;
  struct {
    unsigned grid[3];
    uint16_t block[3];
  } hidden;
  unsigned block[3], thread, thread_count, running;
  bool trapped, done[MOST_THREADS], is_at_barrier[MOST_THREADS];
  ucontext_t scheduler, threads[MOST_THREADS];
  meeting of_block, of_wave[MOST_THREADS / WAVE];
} the;

static void meet(meeting *m, unsigned count) {
  unsigned round = m->round;
  if (++m->arrived == count) {
    *m = (meeting){0, round + 1};
    memset(the.is_at_barrier, 0, sizeof the.is_at_barrier);
  }
  while (m->round == round)
    swapcontext(&the.threads[the.thread], &the.scheduler);
}

static void run_thread(void) {
  the.kernel(the.arguments);
  the.done[the.thread] = true;
  the.running--;
}

static void start_thread(ucontext_t *context, char *stack) {
  getcontext(context);
  context->uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
  context->uc_link = &the.scheduler;
  makecontext(context, run_thread, 0);
}

static void run_block(char *stacks, unsigned threads) {
  memset((void *)LDS_START, 0xff, LDS_BYTES);
  memset(the.done, 0, sizeof the.done);
  for (the.running = 0; the.running < threads; the.running++)
    start_thread(&the.threads[the.running], stacks + (size_t)the.running * STACK_BYTES);
  for (the.thread = 0; the.running && !the.trapped; the.thread = (the.thread + 1) % threads)
    if (!the.done[the.thread])
      swapcontext(&the.scheduler, &the.threads[the.thread]);
}

bool run_on_host(host_kernel *kernel, void **arguments, const unsigned grid[3], const unsigned block[3]) {
  unsigned threads = the.thread_count = block[0] * block[1] * block[2];
  // Addresses in LDS have 32 bits. These lie below the executable, since its heap starts at random above it.
  void *lds = mmap((void *)LDS_START, LDS_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (lds != (void *)LDS_START)
    abort();
  char *stacks = malloc((size_t)threads * STACK_BYTES);
  the.kernel = kernel;
  the.arguments = arguments;
  memcpy(the.hidden.grid, grid, sizeof the.hidden.grid);
  memcpy(the.hidden.block, (uint16_t[]){(uint16_t)block[0], (uint16_t)block[1], (uint16_t)block[2]},
         sizeof the.hidden.block);
  for (unsigned id = 0; id < grid[0] * grid[1] * grid[2] && !the.trapped; id++) {
    memcpy(the.block, (unsigned[]){id % grid[0], id / grid[0] % grid[1], id / grid[0] / grid[1]}, sizeof the.block);
    run_block(stacks, threads);
  }
  free(stacks);
  munmap(lds, LDS_BYTES);
  return !the.trapped;
}

unsigned host_workitem_id_x(void) { return the.thread % the.hidden.block[0]; }
unsigned host_workitem_id_y(void) { return the.thread / the.hidden.block[0] % the.hidden.block[1]; }
unsigned host_workitem_id_z(void) { return the.thread / the.hidden.block[0] / the.hidden.block[1]; }
unsigned host_workgroup_id_x(void) { return the.block[0]; }
unsigned host_workgroup_id_y(void) { return the.block[1]; }
unsigned host_workgroup_id_z(void) { return the.block[2]; }
void *host_implicitarg_ptr(void) { return &the.hidden; }
void host_s_barrier(void) {
  the.is_at_barrier[the.thread] = true;
  meet(&the.of_block, the.thread_count);
}

/// Lanes that have ended, or have skipped a branch and wait at a barrier, take no part.
void host_wave_barrier(void) {
  meeting *m = &the.of_wave[the.thread / WAVE];
  unsigned round = m->round, first = the.thread / WAVE * WAVE;
  for (m->arrived++; m->round == round;) {
    unsigned present = 0;
    for (unsigned lane = first; lane < first + WAVE && lane < the.thread_count; lane++)
      present += !the.done[lane] && !the.is_at_barrier[lane];
    if (m->arrived == present)
      *m = (meeting){0, round + 1};
    else
      swapcontext(&the.threads[the.thread], &the.scheduler);
  }
}

void host_trap(void) {
  the.trapped = true;
  setcontext(&the.scheduler);
}

// Moves between lanes, from "Data Parallel Primitives" and DS_SWIZZLE_B32 in the CDNA manuals.

/// Publishes a lane's bytes, and returns those of the wave's first lane. Two buffers alternate, so one meeting is
/// enough.
static const double (*publish(const void *bytes, size_t size))[16] {
  static double buffers[2][MOST_THREADS][16];
  double(*buffer)[16] = buffers[the.of_wave[the.thread / WAVE].round % 2];
  memcpy(buffer[the.thread], bytes, size);
  host_wave_barrier();
  return (const double(*)[16])buffer + the.thread / WAVE * WAVE;
}

static uint32_t from_lane(uint32_t value, unsigned lane) {
  memcpy(&value, publish(&value, sizeof value)[lane % WAVE], sizeof value);
  return value;
}

uint32_t host_ds_bpermute(uint32_t address, uint32_t value) { return from_lane(value, address / 4); }

uint64_t host_ballot_i64(unsigned holds) {
  static uint64_t votes[2][MOST_THREADS / WAVE];
  unsigned wave = the.thread / WAVE, round = the.of_wave[wave].round % 2;
  votes[round][wave] = (the.of_wave[wave].arrived ? votes[round][wave] : 0) | (uint64_t)(holds & 1)
                                                                                  << the.thread % WAVE;
  host_wave_barrier();
  return votes[round][wave];
}

uint32_t host_ds_swizzle(uint32_t value, uint32_t masks) {
  return from_lane(value, (the.thread & 32) | (((the.thread & masks) | masks >> 5) ^ masks >> 10) % 32);
}

uint32_t host_update_dpp_i32(uint32_t old, uint32_t value, uint32_t control) {
  unsigned lane = the.thread, row = lane & ~15u;
  if (control <= 0xff)
    return from_lane(value, (lane & ~3u) + (control >> lane % 4 * 2 & 3));
  if (control > 0x120 && control < 0x130)
    return from_lane(value, row + (lane - control % 16) % 16);
  if (control == 0x140 || control == 0x141)
    return from_lane(value, control == 0x140 ? row + 15 - lane % 16 : (lane & ~7u) + 7 - lane % 8);
  return old;
}

/// Each lane gives `run` factors of A and then as many of B, and gets the four sums of products that it adds to C.
void host_mfma(const double *factors, int run, int is_f64, double *sums) {
  const double(*lanes)[16] = publish(factors, 2 * sizeof *factors * (size_t)run);
  for (unsigned item = 0, lane = the.thread % WAVE; item < 4; item++) {
    unsigned row = is_f64 ? item * 4 + lane / 16 : lane / 16 * 4 + item;
    sums[item] = 0;
    for (int k = 0; k < 4 * run; k++)
      sums[item] += lanes[row + k / run * 16][k % run] * lanes[lane % 16 + k / run * 16][run + k % run];
  }
}

// A message of OCKL is a format and then its arguments, and is printed once a packet says that it is the last.

static struct {
  FILE *file;
  uint64_t items[64];
  int count;
} message;

static uint64_t begin_message(FILE *file) {
  message.file = file;
  return (uint64_t)(message.count = 0);
}

static void print_message(void) {
  const uint64_t *next = message.items + 1;
  for (const char *at = (const char *)message.items[0]; *at;) {
    int length = *at == '%' ? (int)strcspn(at + 1, "%diuxfgeps") + 2 : 1;
    char piece[32];
    double number;
    snprintf(piece, sizeof piece, "%.*s", length, at);
    at += length;
    if (length == 1 || at[-1] == '%')
      fputc(at[-1], message.file);
    else if (strchr("fge", at[-1]))
      fprintf(message.file, piece, *(double *)memcpy(&number, next++, sizeof number));
    else
      fprintf(message.file, piece, *next++);
  }
}

uint64_t host_fprintf_stdout_begin(void) { return begin_message(stdout); }
uint64_t host_fprintf_stderr_begin(void) { return begin_message(stderr); }

uint64_t host_fprintf_append_args(uint64_t descriptor, int count, uint64_t a, uint64_t b, uint64_t c, uint64_t d,
                                  uint64_t e, uint64_t f, uint64_t g, int is_last) {
  memcpy(message.items + message.count, (uint64_t[]){a, b, c, d, e, f, g}, sizeof a * (size_t)count);
  message.count += count;
  if (is_last)
    print_message();
  return descriptor;
}

uint64_t host_fprintf_append_string_n(uint64_t descriptor, const char *text, uint64_t size, int is_last) {
  if (size != strlen(text) + 1)
    abort();
  return host_fprintf_append_args(descriptor, 1, (uint64_t)text, 0, 0, 0, 0, 0, 0, is_last);
}
