//go:build cgo && !noopencv

#include <opencv2/core/utility.hpp>
#include <opencv2/videoio.hpp>

extern "C" void oddcam_use_one_thread(void) { cv::setNumThreads(0); }

extern "C" int oddcam_grab(void *capture) { return static_cast<cv::VideoCapture *>(capture)->grab(); }

extern "C" int oddcam_retrieve(void *capture, void *picture) {
  return static_cast<cv::VideoCapture *>(capture)->retrieve(*static_cast<cv::Mat *>(picture));
}
