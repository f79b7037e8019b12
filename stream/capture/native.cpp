//go:build cgo && !noopencv

#include <dlfcn.h>

#include <cstdint>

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

// Pictures up to this many pixels are decoded on one thread. Zero leaves it to OpenCV.
static int64_t single_thread_pixels = 0;

extern "C" void oddcam_decode_on_one_thread(int64_t pixels) { single_thread_pixels = pixels; }

// OpenCV 4.6 gives every decoder a thread for each CPU, and has no setting for it.
// The dynamic linker sends its call here, where the count can still be changed.
extern "C" int avcodec_open2(void *context, const void *codec, void *options) {
  auto get_size = reinterpret_cast<int (*)(void *, const char *, int, int *, int *)>(dlsym(RTLD_DEFAULT, "av_opt_get_image_size"));
  auto set_int = reinterpret_cast<int (*)(void *, const char *, int64_t, int)>(dlsym(RTLD_DEFAULT, "av_opt_set_int"));
  int width = 0, height = 0;
  if (single_thread_pixels > 0 && get_size && set_int && get_size(context, "video_size", 0, &width, &height) >= 0) {
    const int64_t pixels = int64_t{width} * height;
    if (pixels > 0 && pixels <= single_thread_pixels) {
      set_int(context, "threads", 1, 0);
    }
  }
  return reinterpret_cast<decltype(&avcodec_open2)>(dlsym(RTLD_NEXT, "avcodec_open2"))(context, codec, options);
}
