// Dinic's maximum flow. A variable that would rather be 1 has a supply, and one that would rather be 0 a demand. When
// no more can flow, the variables that the remaining supply reaches are 1.

#include "MinCut.h"

enum { NONE = -1 };

typedef struct tt_cut_vertex {
  int64_t supply; // negative for a demand
  int first_arc, next_arc, level;
} vertex;

/// Arcs come in pairs, so the reverse of arc i is i ^ 1.
typedef struct tt_cut_arc {
  int64_t room;
  int to, next;
} arc;

int tt_cut_add_variable(tt_cut *cut) {
  arrput(cut->vertices, ((vertex){.first_arc = NONE}));
  return (int)arrlen(cut->vertices) - 1;
}

void tt_cut_add_cost(tt_cut *cut, int variable, bool value, int64_t cost) {
  cut->vertices[variable].supply += value ? -cost : cost;
}

static void add_arc(tt_cut *cut, int from, int to, int64_t room) {
  arrput(cut->arcs, ((arc){room, to, cut->vertices[from].first_arc}));
  cut->vertices[from].first_arc = (int)arrlen(cut->arcs) - 1;
}

void tt_cut_add_pair(tt_cut *cut, int one, int zero, int64_t cost) {
  add_arc(cut, one, zero, cost);
  add_arc(cut, zero, one, 0);
}

static void clear_work(tt_cut *cut) {
  if (cut->work)
    stbds_header(cut->work)->length = 0;
}

/// Gives each vertex its distance from the supplies, and says whether they reach a demand.
static bool find_levels(tt_cut *cut) {
  clear_work(cut);
  for (int v = 0; v < arrlen(cut->vertices); v++) {
    cut->vertices[v].next_arc = cut->vertices[v].first_arc;
    cut->vertices[v].level = cut->vertices[v].supply > 0 ? 0 : NONE;
    if (cut->vertices[v].supply > 0)
      arrput(cut->work, v);
  }
  bool reached = false;
  for (int i = 0; i < arrlen(cut->work); i++) {
    const vertex *from = &cut->vertices[cut->work[i]];
    reached |= from->supply < 0;
    for (int a = from->first_arc; a != NONE; a = cut->arcs[a].next)
      if (cut->arcs[a].room && cut->vertices[cut->arcs[a].to].level == NONE) {
        cut->vertices[cut->arcs[a].to].level = from->level + 1;
        arrput(cut->work, cut->arcs[a].to);
      }
  }
  return reached;
}

/// Leaves in `work` the arcs of a path up the levels to a demand, which it returns; or NULL.
static vertex *find_path(tt_cut *cut, vertex *start) {
  clear_work(cut);
  vertex *at = start;
  while (at->supply >= 0) {
    if (at->next_arc == NONE) {
      if (at == start)
        return NULL;
      at = &cut->vertices[cut->arcs[arrpop(cut->work) ^ 1].to];
    } else if (cut->arcs[at->next_arc].room && cut->vertices[cut->arcs[at->next_arc].to].level == at->level + 1) {
      arrput(cut->work, at->next_arc);
      at = &cut->vertices[cut->arcs[at->next_arc].to];
      continue;
    }
    at->next_arc = cut->arcs[at->next_arc].next;
  }
  return at;
}

static void drain(tt_cut *cut, vertex *start) {
  for (vertex *end; start->supply > 0 && (end = find_path(cut, start));) {
    int64_t flow = TT_MIN(start->supply, -end->supply);
    for (int i = 0; i < arrlen(cut->work); i++)
      flow = TT_MIN(flow, cut->arcs[cut->work[i]].room);
    for (int i = 0; i < arrlen(cut->work); i++) {
      cut->arcs[cut->work[i]].room -= flow;
      cut->arcs[cut->work[i] ^ 1].room += flow;
    }
    start->supply -= flow;
    end->supply += flow;
  }
}

void tt_cut_solve(tt_cut *cut) {
  while (find_levels(cut))
    for (int v = 0; v < arrlen(cut->vertices); v++)
      drain(cut, &cut->vertices[v]);
}

bool tt_cut_value(const tt_cut *cut, int variable) { return cut->vertices[variable].level != NONE; }

void tt_cut_clear(tt_cut *cut) {
  if (cut->vertices)
    stbds_header(cut->vertices)->length = 0;
  if (cut->arcs)
    stbds_header(cut->arcs)->length = 0;
}

void tt_cut_free(tt_cut *cut) {
  arrfree(cut->vertices);
  arrfree(cut->arcs);
  arrfree(cut->work);
}
