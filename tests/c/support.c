#include "support.h"

#include <ftw.h>

PlytreeGame *russian;
PlytreePosition start;

static char root[] = "trees-XXXXXX", text[1024];

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *where) {
    (void)facts, (void)kind, (void)where;
    return remove(path);
}

int with_fixtures(int (*run)(void)) {
    if (!mkdtemp(root) || plytree_game_open("russian", &russian) ||
        plytree_position_start(russian, &start))
        return 1;
    int failures = run();
    plytree_game_free(russian);
    return nftw(root, remove_one, 8, FTW_DEPTH) || failures;
}

const char *folder(const char *name) {
    static char paths[4][128];
    static int turn;
    char *path = paths[turn++ % 4];
    snprintf(path, sizeof paths[0], "%s/%s", root, name);
    return path;
}

PlytreePosition parse(const PlytreeGame *game, const char *fen) {
    PlytreePosition position;
    OK(plytree_position_parse(game, fen, &position));
    return position;
}

const char *position_text(const PlytreeGame *game, PlytreePosition position) {
    OK(plytree_position_print(game, position, text, sizeof text, NULL));
    return text;
}

const char *move_text(const PlytreeGame *game, const PlytreeMove *played) {
    OK(plytree_move_print(game, played, text, sizeof text, NULL));
    return text;
}

PlytreeTree *russian_tree(const char *name, uint32_t depth) {
    PlytreeTree *tree;
    OK(plytree_generate(russian, folder(name), depth, NULL));
    OK(plytree_tree_open(folder(name), NULL, &tree));
    return tree;
}

PlytreeStats stats_of(const PlytreeTree *tree) {
    PlytreeStats stats = {.size = sizeof stats};
    OK(plytree_tree_stats(tree, &stats));
    return stats;
}

PlytreeLevel level_of(const PlytreeTree *tree, uint32_t depth) {
    PlytreeLevel level = {.size = sizeof level};
    OK(plytree_tree_level(tree, depth, &level));
    return level;
}
