# Fails if an instruction set's objects export a function outside its namespace: the linker could
# give that copy to processors that cannot run it.
execute_process(COMMAND ${NM} --defined-only --extern-only ${OBJECTS}
  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [TW] [^\n]+" functions "${listing}")
if(NOT functions)
  message(FATAL_ERROR "no functions found in ${OBJECTS}")
endif()
list(FILTER functions EXCLUDE REGEX "8nucleate3cpu[0-9]+${SET}|__clang_call_terminate")
if(functions)
  message(FATAL_ERROR "shared with other instruction sets: ${functions}")
endif()
