# Compiles a target's sources a folder at a time. Parsing and instantiating the standard library once
# for each file would take twice as long. Names private to a file must be unique in its folder.
option(NUCLEATE_BY_FOLDER "Compile each folder's sources together" ON)

function(nucleate_compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "all/${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  if(NUCLEATE_BY_FOLDER AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # It takes the included sources for headers.
    target_compile_options(${target} PRIVATE -Wno-subobject-linkage)
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${NUCLEATE_BY_FOLDER} UNITY_BUILD_MODE GROUP)
endfunction()
