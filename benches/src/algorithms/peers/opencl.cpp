// Boost.Compute, CLBlast, clFFT and VkFFT behind a C interface. Each function returns 0 on success,
// and all but the sum only queue their work.

#define CL_TARGET_OPENCL_VERSION 120
#define VKFFT_BACKEND 3

#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>
#include <clFFT.h>
#include <clblast_c.h>
#include <iostream>
#include <vkFFT.h>

namespace compute = boost::compute;

template <class T> static auto at(const compute::buffer &buffer, size_t index) {
    return compute::make_buffer_iterator<T>(buffer, index);
}

template <class Run> static int with_boost(cl_command_queue raw, Run run) {
    try {
        compute::command_queue queue(raw);
        run(queue);
        return 0;
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}

struct Transform {
    size_t width, height, batch;
    cl_command_queue queue;
    cl_mem input, output;
    // The plans are made by the first run.
    void *plan;
};

struct VkPlan {
    cl_context context;
    cl_device_id device;
    uint64_t bytes;
    VkFFTApplication application;
};

extern "C" {

int boost_sum(cl_command_queue raw, cl_mem values, size_t len, float *sum) {
    return with_boost(raw, [&](auto &queue) {
        compute::buffer buffer(values);
        compute::reduce(at<float>(buffer, 0), at<float>(buffer, len), sum, queue);
    });
}

int boost_scan(cl_command_queue raw, cl_mem values, size_t len, cl_mem out) {
    return with_boost(raw, [&](auto &queue) {
        compute::buffer from(values), to(out);
        compute::inclusive_scan(at<float>(from, 0), at<float>(from, len), at<float>(to, 0), queue);
    });
}

int boost_sort(cl_command_queue raw, cl_mem keys, size_t len) {
    return with_boost(raw, [&](auto &queue) {
        compute::buffer buffer(keys);
        compute::sort(at<cl_uint>(buffer, 0), at<cl_uint>(buffer, len), queue);
    });
}

int clblast_sgemm(cl_command_queue queue, const size_t *sizes, cl_mem a, cl_mem b, cl_mem c) {
    const size_t m = sizes[0], n = sizes[1], k = sizes[2];
    return CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, m, n, k, 1.0f,
                        a, 0, k, b, 0, n, 0.0f, c, 0, n, &queue, nullptr);
}

int clfft_run(Transform *it) {
    if (!it->plan) {
        clfftSetupData setup;
        clfftInitSetupData(&setup);
        clfftSetup(&setup);
        auto *plan = new clfftPlanHandle;
        it->plan = plan;
        const size_t extents[] = {it->width, it->height};
        const cl_context context = compute::command_queue(it->queue).get_context();
        if (int error = clfftCreateDefaultPlan(plan, context, it->height > 1 ? CLFFT_2D : CLFFT_1D, extents))
            return error;
        clfftSetResultLocation(*plan, CLFFT_OUTOFPLACE);
        clfftSetPlanBatchSize(*plan, it->batch);
        clfftSetPlanDistance(*plan, it->width * it->height, it->width * it->height);
    }
    return clfftEnqueueTransform(*static_cast<clfftPlanHandle *>(it->plan), CLFFT_FORWARD, 1, &it->queue,
                                 0, nullptr, nullptr, &it->input, &it->output, nullptr);
}

void clfft_free(Transform *it) {
    auto *plan = static_cast<clfftPlanHandle *>(it->plan);
    if (plan) clfftDestroyPlan(plan);
    delete plan;
}

int vkfft_run(Transform *it) {
    if (!it->plan) {
        compute::command_queue queue(it->queue);
        const uint64_t bytes = 8 * it->width * it->height * it->batch;
        auto *plan = new VkPlan{queue.get_context(), queue.get_device().id(), bytes, {}};
        VkFFTConfiguration options = {};
        options.FFTdim = it->height > 1 ? 2 : 1;
        options.size[0] = it->width;
        options.size[1] = it->height;
        options.numberBatches = it->batch;
        options.makeForwardPlanOnly = 1;
        options.context = &plan->context;
        options.device = &plan->device;
        options.isInputFormatted = 1;
        options.inputBuffer = &it->input;
        options.buffer = &it->output;
        options.inputBufferSize = options.bufferSize = &plan->bytes;
        if (int error = initializeVkFFT(&plan->application, options)) {
            delete plan;
            return error;
        }
        it->plan = plan;
    }
    VkFFTLaunchParams launch = {};
    launch.commandQueue = &it->queue;
    return VkFFTAppend(&static_cast<VkPlan *>(it->plan)->application, -1, &launch);
}

void vkfft_free(Transform *it) {
    auto *plan = static_cast<VkPlan *>(it->plan);
    if (plan) deleteVkFFT(&plan->application);
    delete plan;
}
}
