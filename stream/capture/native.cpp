//go:build cgo && !noopencv

#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <opencv2/core/utility.hpp>

extern "C" void oddcam_use_one_thread(void) { cv::setNumThreads(0); }

// A segment that cannot be written is the same as its file, so nothing is lost with its pages.
static int release_segments(dl_phdr_info *object, size_t, void *) {
  const uintptr_t page = sysconf(_SC_PAGESIZE);
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const auto &segment = object->dlpi_phdr[i];
    const uintptr_t start = object->dlpi_addr + segment.p_vaddr;
    const uintptr_t first = (start + page - 1) / page * page, end = (start + segment.p_filesz) / page * page;
    if (segment.p_type == PT_LOAD && !(segment.p_flags & PF_W) && first < end) {
      madvise(reinterpret_cast<void *>(first), end - first, MADV_DONTNEED);
    }
  }
  return 0;
}

extern "C" void oddcam_release_memory(void) {
  dl_iterate_phdr(release_segments, nullptr);
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}
