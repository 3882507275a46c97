# Defines the target plytree::plytree. Paths are relative, so the prefix may be moved.
if(NOT TARGET plytree::plytree)
  # REALPATH, since /lib may be a link to /usr/lib.
  get_filename_component(_plytree_here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_plytree_prefix "${_plytree_here}/../../.." ABSOLUTE)
  add_library(plytree::plytree SHARED IMPORTED)
  set_target_properties(plytree::plytree PROPERTIES
    IMPORTED_LOCATION "${_plytree_prefix}/lib/libplytree.so.0"
    IMPORTED_SONAME libplytree.so.0
    INTERFACE_INCLUDE_DIRECTORIES "${_plytree_prefix}/include")
  unset(_plytree_here)
  unset(_plytree_prefix)
endif()
