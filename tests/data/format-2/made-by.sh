# The commands that stored these trees. The tests run them again, elsewhere, to have trees to compare with.
plytree generate --game tictactoe --depth all --symmetry --out folded
plytree solve folded
plytree count folded

plytree generate --game russian --depth 7 --dedup level --out columns
printf 'id,score,share,seen\n3,-7,0.25,true\n20000,12,1e300,false\n' > rows.csv
plytree annotate columns --from rows.csv
plytree count columns --capture-routes
plytree minimax columns

printf '1. e4 e5 2. Nf3 Nc6 1-0\n1. Nf3 Nc6 2. e4 e5 3. Bb5 1/2-1/2\n' > games.pgn
plytree generate --game chess --within games.pgn --out partial
plytree annotate partial --games games.pgn

plytree generate --game chess --material KRvK --symmetry --depth 0 --out material
plytree generate --game english --pieces 2 --depth all --out pieces
plytree solve pieces
rm rows.csv games.pgn
