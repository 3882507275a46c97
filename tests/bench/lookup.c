// Times batches and reads by id in the tree that it is given, and prints the figures as JSON.
#include "support.h"

enum { BATCH = 1000000, LEVEL_CHUNK = 4096 };

static PlytreePosition hits[BATCH], misses[BATCH];

static void time_batch(const PlytreeTree *tree, const PlytreePosition *positions, const char *name) {
    static uint64_t ids[BATCH];
    double began = now();
    need(!plytree_tree_find_many(tree, positions, BATCH, ids));
    printf(", \"%s\": %f", name, BATCH / (now() - began) / 1e6);
    for (size_t i = 0; i < BATCH; i++) need((ids[i] == PLYTREE_NO_NODE) == (positions == misses));
}

static void time_reading_last_level(const PlytreeTree *tree) {
    static PlytreeNode nodes[LEVEL_CHUNK];
    PlytreeStats stats = {.size = sizeof stats};
    need(!plytree_tree_stats(tree, &stats));
    uint64_t done = 0;
    size_t count;
    double began = now();
    do {
        need(!plytree_tree_read_level(tree, stats.levels - 1, done, nodes, LEVEL_CHUNK, &count));
        done += count;
    } while (count > 0);
    printf(", \"level\": %f", done / (now() - began) / 1e6);
}

int main(int argc, char **argv) {
    need(argc == 2);
    PlytreeTree *tree = open_tree(argv[1], 256 << 20);
    double began = now();
    choose_hits(tree, hits, BATCH);
    printf("{\"node\": %f", (now() - began) / BATCH * 1e6);
    choose_misses(tree, hits, misses, BATCH);
    time_batch(tree, hits, "batch_hit");
    time_batch(tree, misses, "batch_miss");
    time_reading_last_level(tree);
    puts("}");
    plytree_tree_free(tree);
}
