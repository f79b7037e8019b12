#include <dlfcn.h>

#include <opencv2/core/utility.hpp>
#include <opencv2/videoio.hpp>

extern "C" void oddcam_use_one_thread(void) { cv::setNumThreads(0); }

extern "C" int oddcam_grab(void *capture) { return static_cast<cv::VideoCapture *>(capture)->grab(); }

extern "C" int oddcam_retrieve(void *capture, void *picture) {
  return static_cast<cv::VideoCapture *>(capture)->retrieve(*static_cast<cv::Mat *>(picture));
}

// FFmpeg is OpenCV's dependency and not ours, so it is looked up, not linked.
static void call_ffmpeg(const char *function, int argument) {
  if (void *found = dlsym(RTLD_DEFAULT, function)) {
    reinterpret_cast<void (*)(int)>(found)(argument);
  }
}

extern "C" void oddcam_log_verbosely(void) {
  const int print_level = 2, verbose = 40;  // AV_LOG_PRINT_LEVEL, AV_LOG_VERBOSE
  call_ffmpeg("av_log_set_flags", print_level);
  call_ffmpeg("av_log_set_level", verbose);
}
