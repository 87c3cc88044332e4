package webgpu

/*
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
static void trim(void) { malloc_trim(0); }
#else
static void trim(void) {}
#endif
*/
import "C"

// trimHeap gives the free pages of the C heap back to the system. A driver's compiler leaves
// them between blocks that live on, where glibc would keep some 50 KiB for each pipeline ever made.
func trimHeap() { C.trim() }
