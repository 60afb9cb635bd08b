find_package(Threads REQUIRED)

add_library(nucleate STATIC
  backend/ascend/loader.cpp
  backend/ascend/npu_cost_session.cpp
  backend/ascend/npu_rows.cpp
  backend/ascend/npu_session.cpp
  backend/ascend/npu_sums.cpp
  backend/assisted_cost_session.cpp
  backend/batch.cpp
  backend/cost_table.cpp
  backend/cpu/bound_store.cpp
  backend/cpu/center_order.cpp
  backend/cpu/cohorts.cpp
  backend/cpu/costs.cpp
  backend/cpu/cpu_session.cpp
  backend/cpu/drift.cpp
  backend/cpu/hubs.cpp
  backend/cpu/instruction_sets.cpp
  backend/cpu/medoids/anchors.cpp
  backend/cpu/medoids/cpu_cost_session.cpp
  backend/cpu/medoids/matrix_scanner.cpp
  backend/cpu/medoids/pair_cache.cpp
  backend/cpu/medoids/pair_finder.cpp
  backend/cpu/medoids/pair_pages.cpp
  backend/cpu/medoids/profit_table.cpp
  backend/cpu/medoids/rough_profit_table.cpp
  backend/cpu/medoids/row_embedding.cpp
  backend/cpu/medoids/row_scanner.cpp
  backend/cpu/medoids/row_screen.cpp
  backend/cpu/medoids/row_searches.cpp
  backend/cpu/medoids/settler.cpp
  backend/cpu/medoids/tile_memo.cpp
  backend/cpu/offload.cpp
  backend/cpu/panels.cpp
  backend/cpu/plan.cpp
  backend/cpu/row_store.cpp
  backend/cpu/screen_assigner.cpp
  backend/cpu/screen_seeder.cpp
  backend/cpu/sum_keeper.cpp
  backend/cpu/tree/box_tree.cpp
  backend/cpu/tree/tree_assigner.cpp
  backend/cpu/tree/tree_labels.cpp
  backend/cpu/tree/tree_seeder.cpp
  backend/cpu/workspace.cpp
  backend/cuda/card.cpp
  backend/cuda/card_assigner.cpp
  backend/cuda/card_centers.cpp
  backend/cuda/card_cost_session.cpp
  backend/cuda/card_seeder.cpp
  backend/cuda/card_session.cpp
  backend/cuda/codes.cpp
  backend/cuda/cost_tiles.cpp
  backend/cuda/loader.cpp
  backend/cuda/lockstep.cpp
  backend/cuda/resident.cpp
  backend/cuda/row_tiles.cpp
  backend/cuda/scorer.cpp
  backend/cuda/wave.cpp
  backend/device.cpp
  backend/frame.cpp
  backend/gpu_memory.cpp
  backend/modules.cpp
  backend/open_session.cpp
  backend/plain_cost_session.cpp
  backend/reference/reference_session.cpp
  backend/seed_distances.cpp
  backend/sketch/sketch.cpp
  backend/sketch/targets.cpp
  backend/sources/matrix_source.cpp
  backend/sources/moments.cpp
  backend/sources/row_source.cpp
  backend/sources/tile_costs.cpp
  backend/sparse/margins.cpp
  backend/sparse/sparse_measure.cpp
  backend/sparse/sparse_session.cpp
  backend/spread_session.cpp
  checkpoint/checkpoint.cpp
  core/buffer.cpp
  core/cluster_sums.cpp
  core/cost_matrix.cpp
  core/cpu_allowance.cpp
  core/exact_sum.cpp
  core/magnitudes.cpp
  core/mass.cpp
  core/metric_terms.cpp
  core/names.cpp
  core/peers.cpp
  core/rows/joined_rows.cpp
  core/rows/matrix.cpp
  core/rows/sparse_rows.cpp
  core/rows/stored_rows.cpp
  core/sorting.cpp
  core/sphere.cpp
  core/thread_team.cpp
  core/validation.cpp
  core/version.cpp
  core/weights.cpp
  core/workers.cpp
  distributed/share.cpp
  io/file_bytes.cpp
  io/model_file.cpp
  io/whole_file.cpp
  kmeans/assign.cpp
  kmeans/distinct_centers.cpp
  kmeans/kmeans.cpp
  kmeans/kmeans_batch.cpp
  kmeans/line/optimum.cpp
  kmeans/line/priced_cuts.cpp
  kmeans/lloyd.cpp
  kmeans/means.cpp
  kmeans/minibatch.cpp
  kmeans/options.cpp
  kmeans/problem.cpp
  kmeans/relocation.cpp
  kmeans/restarts.cpp
  kmeans/search/coreset.cpp
  kmeans/search/descent.cpp
  kmeans/search/partition.cpp
  kmeans/search/relocator.cpp
  kmeans/search/routes.cpp
  kmeans/search/search.cpp
  kmeans/search/selections.cpp
  kmeans/search/splits.cpp
  kmeans/search/sweeps.cpp
  kmeans/search/trials.cpp
  kmeans/seeding.cpp
  kmeans/sizes/auction.cpp
  kmeans/sizes/offers.cpp
  kmeans/sizes/size_limits.cpp
  kmeans/unit_rows.cpp
  kmedoids/alternate.cpp
  kmedoids/build.cpp
  kmedoids/cost_survey.cpp
  kmedoids/engine.cpp
  kmedoids/guests.cpp
  kmedoids/kmedoids.cpp
  kmedoids/labeller.cpp
  kmedoids/metric_input.cpp
  kmedoids/most_central.cpp
  kmedoids/narrowing.cpp
  kmedoids/p_median.cpp
  kmedoids/queries.cpp
  kmedoids/spread_bounds.cpp
  kmedoids/starts.cpp
  kmedoids/swap/annealing.cpp
  kmedoids/swap/columns.cpp
  kmedoids/swap/descent.cpp
  kmedoids/swap/exploration.cpp
  kmedoids/swap/horizons.cpp
  kmedoids/swap/lagrangian.cpp
  kmedoids/swap/landscape.cpp
  kmedoids/swap/relinking.cpp
  kmedoids/swap/solution.cpp
  kmedoids/swap/swap_search.cpp
  kmedoids/swap/table_search.cpp
  model/prediction.cpp
  model/scaling.cpp
  scores/members.cpp
  scores/projection.cpp
  scores/scores.cpp
  scores/silhouette.cpp
  seeding/seeding.cpp
  selftest/random_costs.cpp
  selftest/random_problem.cpp
  selftest/selftest.cpp
  subcluster/grouping.cpp
  subcluster/local_centers.cpp
  subcluster/subcluster.cpp)
add_library(nucleate::nucleate ALIAS nucleate)
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/nucleate/*.hpp)
target_sources(nucleate PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include FILES ${headers})
target_include_directories(nucleate PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# The public headers keep to C++20, so that programs compiled by nvcc can include them.
target_compile_features(nucleate INTERFACE cxx_std_20)
nucleate_compile_by_folder(nucleate)
target_compile_options(nucleate PRIVATE ${NUCLEATE_WARNINGS})
target_link_libraries(nucleate PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# Where programs look for the optional modules.
target_link_options(nucleate INTERFACE
  $<INSTALL_INTERFACE:LINKER:-rpath,$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}>)
set_source_files_properties(core/version.cpp PROPERTIES
  COMPILE_DEFINITIONS NUCLEATE_VERSION="${PROJECT_VERSION}")

# Adds an instruction set to the library, if the compiler takes its flags.
include(CheckCXXSourceCompiles)
function(add_instruction_set name)
  string(TOUPPER ${name} upper)
  list(JOIN ARGN " " CMAKE_REQUIRED_FLAGS)
  check_cxx_source_compiles("int main() {}" NUCLEATE_HAS_${upper})
  if(NUCLEATE_HAS_${upper})
    nucleate_add_kernels(${name} backend/cpu/kernels/sets/${name}.hpp ${ARGN})
    target_sources(nucleate PRIVATE $<TARGET_OBJECTS:nucleate_${name}>)
    set_property(SOURCE backend/cpu/instruction_sets.cpp APPEND PROPERTY
      COMPILE_DEFINITIONS NUCLEATE_HAS_${upper})
  endif()
endfunction()

add_instruction_set(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  add_instruction_set(avx2 ${NUCLEATE_AVX2_FLAGS})
  add_instruction_set(avx_vnni ${NUCLEATE_AVX2_FLAGS} -mavxvnni)
  add_instruction_set(avx512_vnni ${NUCLEATE_AVX2_FLAGS}
    -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  add_instruction_set(neon_dot -march=armv8.2-a+dotprod)
endif()

if(NUCLEATE_CLI)
  add_subdirectory(io)
endif()
