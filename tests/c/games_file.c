// Files of games and positions.
#include "support.h"

typedef struct {
    int entries_left;
    char text[512];
} Log;

// Notes an entry's line, its first tag, and its error or its last position.
static int note(void *user, const PlytreeEntry *entry) {
    Log *log = user;
    size_t used = strlen(log->text);
    PlytreePosition last = entry->move_count ? entry->moves[entry->move_count - 1].after : entry->start;
    snprintf(log->text + used, sizeof log->text - used, "%zu %s %zu %s %d %.20s|", entry->input_line,
             entry->tag_count ? entry->tags[0].value : "-", entry->move_count,
             entry->result ? entry->result : "*", entry->winner,
             entry->error ? entry->error : position_text(russian, last));
    return --log->entries_left ? PLYTREE_CONTINUE : PLYTREE_STOP;
}

static const char *read_text(const char *text, int entries) {
    static Log log;
    FILE *file = fopen(folder("games.pdn"), "w");
    assert_true(file && fputs(text, file) >= 0 && !fclose(file));
    log = (Log){entries, ""};
    OK(plytree_read_games(russian, folder("games.pdn"), NULL, note, &log));
    return log.text;
}

TEST(games_and_positions_are_read_one_by_one) {
    const char *games = "[White \"One\"]\n[FEN \"W:Wc3:Bc7\"]\n1. c3-d4 c7-b6 0-2\n\n"
                        "[White \"Two\"]\n1. c3-c5 *\n";
    assert_string_equal(read_text(games, 1), "1 One 2 0-2 -1 W:Wd4:Bb6|");
    assert_string_equal(read_text(games, 9), "1 One 2 0-2 -1 W:Wd4:Bb6|5 Two 0 * 0 line 6: ply 1: bad m|");
    assert_string_equal(read_text("W:Wc3:Bc7\r\n\r\nB:Wa1:Bh8", 9), "1 - 0 * 0 W:Wc3:Bc7|3 - 0 * 0 B:Wa1:Bh8|");
    FAILS(PLYTREE_BAD_INPUT, "cannot read", plytree_read_games(russian, folder("none"), NULL, note, NULL));
    PlytreeReadOptions options = {sizeof options, "klingon"};
    FAILS(PLYTREE_BAD_INPUT, "no encoding", plytree_read_games(russian, "-", &options, note, NULL));
    IS_NULL("visit", plytree_read_games(russian, folder("games.pdn"), NULL, NULL, NULL));
}

int test_games_file(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(games_and_positions_are_read_one_by_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
