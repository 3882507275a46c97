// Russian draughts from two C callables: the initial board, White first, to depth 100.
//
// No machine could keep that tree or finish it. So this keeps its first levels, and then visits
// its first million nodes depth-first.
//
//   cc -O2 russian.c russian_rules.c $(pkg-config --cflags --libs plytree) -o russian
#include <inttypes.h>
#include <plytree.h>
#include <stdio.h>
#include <stdlib.h>

enum { KEPT = 5, DEPTH = 100, VISITS = 1000000 };

typedef struct {
    uint64_t visited, at_depth;
} Tally;

static void must(PlytreeStatus status) {
    if (status != PLYTREE_OK) {
        fprintf(stderr, "%s\n", plytree_last_error());
        exit(1);
    }
}

static int count(void *user, uint32_t depth, const PlytreePosition *position,
                 const PlytreeMove *played) {
    (void)position, (void)played;
    Tally *tally = user;
    tally->at_depth += depth == DEPTH;
    return ++tally->visited < VISITS ? PLYTREE_CONTINUE : PLYTREE_STOP;
}

int main(void) {
    const PlytreeRules *rules = plytree_rules_v1();
    PlytreeExpansion *tree;
    must(plytree_generate_moves(&rules->start, PLYTREE_WHITE, rules->is_valid, rules->moves_of,
                                KEPT, NULL, NULL, &tree));
    for (uint32_t depth = 0; depth <= KEPT; depth++) {
        uint64_t first_id, nodes;
        must(plytree_expansion_level(tree, depth, &first_id, &nodes));
        printf("ply %" PRIu32 ": %" PRIu64 " move sequences\n", depth, nodes);
    }

    PlytreeNode root;
    Tally tally = {0, 0};
    must(plytree_expansion_node(tree, 0, &root));
    must(plytree_visit(plytree_expansion_game(tree), root.position, DEPTH, 1, count, &tally));
    printf("ply %d: %" PRIu64 " of the first %" PRIu64 " nodes\n", DEPTH, tally.at_depth,
           tally.visited);
    plytree_expansion_free(tree);
    return tally.at_depth == 0;
}
