"""Times OpenSpiel's C++ MCTS from a game's start, with one random playout for each leaf."""

import json
import sys
import time

import pyspiel

game = pyspiel.load_game(sys.argv[1])
simulations = int(sys.argv[2])
# Its results run from -1 to 1, so this is the same C as plytree's.
bot = pyspiel.MCTSBot(
    game, pyspiel.RandomRolloutEvaluator(1, 1), 2 * 2**0.5, simulations, 1024, False, 1, False
)
began = time.perf_counter()
root = bot.mcts_search(game.new_initial_state())
print(json.dumps({"rate": root.explore_count / (time.perf_counter() - began)}))
