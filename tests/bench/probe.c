// Times single probes of so many positions of a tree, and prints the figures as JSON, in microseconds.
//
//   probe FOLDER COUNT find|value
//
// A hit or a miss is of a position that was probed before. A new one is of a position that was not, once
// the cache holds the whole tree. A paged one is new too, but comes before any preload, when the cache has
// just the pages that the hits have read. With `value` the tree is a solved table, and its misses are positions
// with too many pieces.
#include <pthread.h>
#include <string.h>

#include "support.h"

enum { CACHE_MIB = 2048, COLD_OPENS = 49, COLD_PROBES = 20, THREAD_ROUNDS = 9 };
// A pass over the positions ends early after so long, which only an earlier release needs.
static const double MAX_SECONDS = 2;

static int wants_value;

// Release 0.1.0 lacks it.
PlytreeStatus plytree_tree_preload(const PlytreeTree *, int *) __attribute__((weak));

typedef struct {
    const PlytreeTree *tree;
    const PlytreePosition *positions;
    size_t count;
    int are_hits;
} Probes;

static void probe(Probes probes, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        PlytreeValue value;
        uint64_t id;
        if (wants_value) need(!plytree_tree_probe(probes.tree, probes.positions[i], &value));
        else need(!plytree_tree_find(probes.tree, probes.positions[i], &id));
        int is_hit = wants_value ? value.outcome != PLYTREE_UNDECIDED : id != PLYTREE_NO_NODE;
        need(is_hit == probes.are_hits);
    }
}

// Fills the cache, and cuts `probes` down to those that it got through in time.
static void warm_up(Probes *probes) {
    size_t done = 0;
    for (double began = now(); done < probes->count && now() - began < 4 * MAX_SECONDS; done += 100)
        probe(*probes, done, done + 100);
    probes->count = done;
}

// Has the cache hold the pages of positions that are yet to be probed. Release 0.1.0 remembers no
// answers, so there it does no harm to look them up.
static void load_pages(Probes probes) {
    int whole;
    if (plytree_tree_preload) need(!plytree_tree_preload(probes.tree, &whole) && whole);
    else warm_up(&probes);
}

// The microseconds of a probe, over one whole pass or as many as take `seconds`.
static double time_passes(Probes probes, double seconds) {
    double began = now();
    size_t done = 0;
    for (; done == 0 || now() - began < seconds; done += probes.count) probe(probes, 0, probes.count);
    return (now() - began) / done * 1e6;
}

typedef struct {
    Probes probes;
    size_t start;
    double per_second;
} Thread;

static void *count_probes(void *argument) {
    Thread *thread = argument;
    size_t done = 0;
    double began = now();
    for (; now() - began < 0.2; done += 100) {
        size_t first = (thread->start + done) % thread->probes.count;
        probe(thread->probes, first, first + 100);
    }
    thread->per_second = done / (now() - began);
    return NULL;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

// The probes of two threads on one handle, as a multiple of one thread's.
static double two_threads(Probes probes) {
    double gains[THREAD_ROUNDS];
    for (int round = 0; round < THREAD_ROUNDS; round++) {
        Thread alone = {probes, 0, 0}, first = alone, second = {probes, probes.count / 200 * 100, 0};
        pthread_t other;
        count_probes(&alone);
        need(!pthread_create(&other, NULL, count_probes, &second));
        count_probes(&first);
        need(!pthread_join(other, NULL));
        gains[round] = (first.per_second + second.per_second) / alone.per_second;
    }
    return median(gains, THREAD_ROUNDS);
}

// Times opening, and the first few probes after it. The system has the files in its own cache.
static void time_cold(const char *folder, Probes probes) {
    double opens[COLD_OPENS], firsts[COLD_OPENS];
    for (size_t round = 0; round < COLD_OPENS; round++) {
        double began = now();
        PlytreeTree *tree = open_tree(folder, (size_t)CACHE_MIB << 20);
        opens[round] = now() - began;
        probes.tree = tree;
        began = now();
        probe(probes, round * COLD_PROBES, (round + 1) * COLD_PROBES);
        firsts[round] = (now() - began) / COLD_PROBES;
        plytree_tree_free(tree);
    }
    printf("{\"open\": %f", median(opens, COLD_OPENS) * 1e6);
    printf(", \"cold\": %f", median(firsts, COLD_OPENS) * 1e6);
}

// The positions of a few random moves from the start.
static void choose_openings(const PlytreeGame *game, PlytreePosition *positions, size_t count) {
    static PlytreeMove moves[128];
    for (size_t i = 0, legal; i < count; i++) {
        if (i % 8 == 0) need(!plytree_position_start(game, &positions[i]));
        else positions[i] = positions[i - 1];
        need(!plytree_moves(game, positions[i], moves, 128, &legal));
        positions[i] = moves[below(legal)].after;
    }
}

int main(int argc, char **argv) {
    need(argc == 4);
    size_t count = strtoul(argv[2], NULL, 10), miss_count = count;
    wants_value = !strcmp(argv[3], "value");
    PlytreePosition *hits = calloc(count, sizeof *hits), *misses = calloc(count, sizeof *misses);
    PlytreePosition *new_hits = calloc(count, sizeof *new_hits);
    PlytreePosition *new_misses = calloc(count, sizeof *new_misses);
    PlytreePosition *paged_hits = calloc(count, sizeof *paged_hits);
    need(hits && misses && new_hits && new_misses && paged_hits);
    need(count >= 1000 && count % 100 == 0);

    PlytreeTree *tree = open_tree(argv[1], 256 << 20);
    choose_hits(tree, hits, count);
    choose_hits(tree, new_hits, count);
    choose_hits(tree, paged_hits, count);
    if (wants_value) {
        choose_openings(plytree_tree_game(tree), misses, miss_count = 1000);
        choose_openings(plytree_tree_game(tree), new_misses, miss_count);
    } else {
        choose_misses(tree, hits, misses, count);
        choose_hits(tree, new_misses, count);
        choose_misses(tree, new_misses, new_misses, count);
    }
    plytree_tree_free(tree);
    time_cold(argv[1], (Probes){NULL, hits, count, 1});

    tree = open_tree(argv[1], (size_t)CACHE_MIB << 20);
    Probes of_hits = {tree, hits, count, 1}, of_misses = {tree, misses, miss_count, 0};
    warm_up(&of_hits);
    printf(", \"hit\": %f", time_passes(of_hits, MAX_SECONDS / 2));
    printf(", \"two_threads\": %f", two_threads(of_hits));
    printf(", \"paged_hit\": %f", time_passes((Probes){tree, paged_hits, of_hits.count, 1}, 0));
    Probes of_new_hits = {tree, new_hits, of_hits.count, 1};
    load_pages(of_new_hits);
    printf(", \"new_hit\": %f", time_passes(of_new_hits, 0));
    warm_up(&of_misses);
    printf(", \"miss\": %f", time_passes(of_misses, MAX_SECONDS / 2));
    Probes of_new_misses = {tree, new_misses, of_misses.count, 0};
    load_pages(of_new_misses);
    printf(", \"new_miss\": %f}\n", time_passes(of_new_misses, 0));
    plytree_tree_free(tree);
    free(hits), free(new_hits), free(paged_hits), free(misses), free(new_misses);
}
