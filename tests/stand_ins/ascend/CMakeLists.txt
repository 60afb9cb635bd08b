# The Ascend module's own source, over a stand-in for CANN. It has the module's name, so a process that
# has loaded it uses it in place of the real one. It is never installed.
set(headers ${CMAKE_CURRENT_BINARY_DIR}/cann)
set(operators add addmm clamp index_select mul reduce_sum sqrt topk)
list(TRANSFORM operators PREPEND aclnnop/aclnn_)
foreach(header acl/acl aclnn/acl_meta ${operators})
  file(CONFIGURE OUTPUT ${headers}/${header}.h CONTENT "#include \"acl_stand_in.h\"\n")
endforeach()

add_library(nucleate_ascend_stand_in SHARED
  ${PROJECT_SOURCE_DIR}/src/backend/ascend/module/module.cpp operators.cpp runtime.cpp tensors.cpp)
set_target_properties(nucleate_ascend_stand_in PROPERTIES
  OUTPUT_NAME nucleate_ascend LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand_ins)
target_include_directories(nucleate_ascend_stand_in
  PUBLIC . PRIVATE .. ${headers} ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(nucleate_ascend_stand_in PRIVATE NUCLEATE_VERSION="${PROJECT_VERSION}")
target_compile_options(nucleate_ascend_stand_in PRIVATE ${NUCLEATE_WARNINGS} -O2)
