// What the C benchmarks share. They use only what release 0.1.0 has.
#include <plytree.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline void need(int holds) {
    if (!holds) {
        fprintf(stderr, "a look-up failed or was wrong: %s\n", plytree_last_error());
        exit(1);
    }
}

static inline double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static inline uint64_t below(uint64_t bound) { return (uint64_t)(drand48() * bound); }

static inline PlytreeTree *open_tree(const char *folder, size_t cache_bytes) {
    PlytreeOpenOptions options = {.size = sizeof options, .cache_bytes = cache_bytes};
    PlytreeTree *tree;
    need(!plytree_tree_open(folder, &options, &tree));
    return tree;
}

// Fills `hits` with the positions of nodes that are drawn evenly.
static inline void choose_hits(const PlytreeTree *tree, PlytreePosition *hits, size_t count) {
    PlytreeStats stats = {.size = sizeof stats};
    need(!plytree_tree_stats(tree, &stats));
    for (size_t i = 0; i < count; i++) {
        PlytreeNode node;
        need(!plytree_tree_node(tree, below(stats.nodes), &node));
        hits[i] = node.position;
    }
}

// A miss is one or two random moves from a hit, and more until it is out of the tree. A game that is
// over begins again at another hit.
static inline void choose_misses(const PlytreeTree *tree, const PlytreePosition *hits,
                                 PlytreePosition *misses, size_t count) {
    static PlytreeMove moves[128];
    uint64_t *ids = calloc(count, sizeof *ids);
    need(ids != NULL);
    for (size_t i = 0; i < count; i++) misses[i] = hits[i];
    for (size_t round = 0, inside = count; inside > 0; round++) {
        for (size_t i = 0, legal; i < count; i++) {
            if (round == 0 ? i % 2 : ids[i] == PLYTREE_NO_NODE) continue;
            need(!plytree_moves(plytree_tree_game(tree), misses[i], moves, 128, &legal));
            misses[i] = legal ? moves[below(legal)].after : hits[below(count)];
        }
        if (round == 0) continue;
        need(!plytree_tree_find_many(tree, misses, count, ids));
        inside = 0;
        for (size_t i = 0; i < count; i++) inside += ids[i] != PLYTREE_NO_NODE;
    }
    free(ids);
}
