find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(nucleate_cli
  arguments.cpp dataset.cpp device_commands.cpp fit.cpp generate_command.cpp kmeans_command.cpp
  kmedoids_command.cpp main.cpp predict_command.cpp process.cpp progress_line.cpp
  report/charts.cpp report/profiles.cpp report/report.cpp subcluster_command.cpp summary.cpp)
set_target_properties(nucleate_cli PROPERTIES
  OUTPUT_NAME nucleate RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
  BUILD_RPATH $ORIGIN/../lib INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
nucleate_compile_by_folder(nucleate_cli)
target_include_directories(nucleate_cli PRIVATE .)
# The work is in the libraries, so more would only cost the compiler's time.
target_compile_options(nucleate_cli PRIVATE ${NUCLEATE_WARNINGS} -O1)
target_link_libraries(nucleate_cli PRIVATE
  nucleate_io CLI11::CLI11 nlohmann_json::nlohmann_json)
# So that LD_LIBRARY_PATH comes before the run path, whatever the linker's default.
target_link_options(nucleate_cli PRIVATE LINKER:--enable-new-dtags)
install(TARGETS nucleate_cli)
if(TARGET nucleate_mpi)
  add_dependencies(nucleate_cli nucleate_mpi)
endif()
