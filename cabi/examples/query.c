// Looks a position up in a stored tree, and prints the line that leads to it.
//
//   cc query.c $(pkg-config --cflags --libs plytree) -o query
//   ./query trees/russian-12 "B:W18,21,23-32:B1-12"
#include <inttypes.h>
#include <plytree.h>
#include <stdio.h>
#include <stdlib.h>

static void must(PlytreeStatus status) {
    if (status != PLYTREE_OK) {
        fprintf(stderr, "%s\n", plytree_last_error());
        exit(1);
    }
}

int main(int argc, char **argv) {
    if (argc != 3) return fputs("usage: query FOLDER POSITION\n", stderr), 2;
    PlytreeTree *tree;
    PlytreePosition position;
    PlytreeEdge line[100];
    uint64_t id;
    size_t plies = 0;
    char text[128];

    must(plytree_tree_open(argv[1], NULL, &tree));
    const PlytreeGame *game = plytree_tree_game(tree);
    must(plytree_position_parse(game, argv[2], &position));
    must(plytree_tree_find(tree, position, &id));
    if (id == PLYTREE_NO_NODE) puts("not in the tree");
    else must(plytree_tree_line(tree, id, line, 100, &plies));
    for (size_t ply = 0; ply < plies; ply++) {
        must(plytree_move_print(game, &line[ply].played, text, sizeof text, NULL));
        printf("%s to node %" PRIu64 "\n", text, line[ply].id);
    }
    plytree_tree_free(tree);
}
