# Builds three of the examples against an installed plytree, or an unpacked archive.
#
#   cmake -S cabi/examples -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.10)
project(plytree_examples C)

find_package(plytree 0.1 REQUIRED)

foreach(example query alphabeta book)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE plytree::plytree)
endforeach()
