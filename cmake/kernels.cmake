# Compiles the CPU kernels for one instruction set, as the object library nucleate_<name>, in the
# namespace nucleate::cpu::<name>. `header` describes the set; further arguments are its flags.
function(nucleate_add_kernels name header)
  set(folder ${PROJECT_SOURCE_DIR}/src/backend/cpu/kernels)
  set(screens ${folder}/screens.cpp ${folder}/cost_screens.cpp)
  add_library(nucleate_${name} OBJECT ${folder}/boxes.cpp ${folder}/exact.cpp ${folder}/sketches.cpp
    ${folder}/swap_losses.cpp ${folder}/term_tiles.cpp ${screens})
  target_include_directories(nucleate_${name} PRIVATE
    ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(nucleate_${name} PRIVATE
    NUCLEATE_SET=${name} NUCLEATE_SET_HEADER="${header}")
  # Link-time optimisation could mix code across sets and rounding modes.
  target_compile_options(nucleate_${name} PRIVATE ${NUCLEATE_WARNINGS} -Wno-psabi -fno-lto ${ARGN})
  # Only the screens may round as they like: their bounds allow for it.
  set_source_files_properties(${screens} PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
  # Its vectors are explicit, and GCC makes the scalar code for short rows slower with its own.
  set_source_files_properties(${folder}/exact.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
endfunction()

set(NUCLEATE_AVX2_FLAGS -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
