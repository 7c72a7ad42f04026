use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::time::{Duration, Instant};

use proptest::prelude::*;
use typecl::{Buffer, Device, Error, Result};
use typecl_tests::{Child, block_on, device, seeded};

use crate::gate::Gate;
use crate::kernels::{add, depth, gather, sum};

/// Two new queues, with the kernels built so that no launch is slow.
fn two_queues() -> Result<[Device; 2]> {
    let device = device();
    let (zeros, mut out) = (device.zeros(4)?, device.zeros(4)?);
    add::launch(&device, 4, 0, &mut out)?;
    sum::launch(&device, 4, &zeros, &zeros, &mut out)?;
    gather::launch(&device, 4, &zeros, &zeros, &mut out)?;
    out.to_vec()?;
    Ok([device.new_queue()?, device.new_queue()?])
}

/// A gate may stall a driver's allocations for the whole process.
fn alone(test: impl FnOnce() -> Result<()>) {
    Child::new(|| test().unwrap()).run();
}

#[test]
fn a_queue_copies_while_another_has_a_launch_to_run() {
    alone(|| {
        let [kernels, copies] = two_queues()?;
        let (mut computed, mut copied) = (kernels.zeros(4)?, copies.zeros(4)?);
        let gate = Gate::close(&kernels);
        add::launch(&kernels, 4, 1, &mut computed)?;
        copied.write(&[1, 2, 3, 4])?;
        assert_eq!(copied.to_vec()?, [1, 2, 3, 4]);
        gate.open();
        assert_eq!(computed.to_vec()?, [1; 4]);
        Ok(())
    });
}

#[test]
fn reads_and_writes_of_one_buffer_keep_their_order_across_queues() {
    alone(|| {
        let [slow, fast] = two_queues()?;
        let (mut shared, mut copy) = (fast.upload(&[1; 4])?, slow.zeros(4)?);

        Gate::close_briefly(&slow);
        add::launch(&slow, 4, 1, &mut shared)?;
        assert_eq!(shared.to_vec()?, [2; 4], "a read after a write");

        Gate::close_briefly(&slow);
        sum::launch(&slow, 4, &shared, &shared, &mut copy)?;
        shared.fill(7)?;
        assert_eq!(copy.to_vec()?, [4; 4], "a write after a read");

        Gate::close_briefly(&slow);
        add::launch(&slow, 4, 1, &mut shared)?;
        shared.fill(0)?;
        slow.finish()?;
        assert_eq!(shared.to_vec()?, [0; 4], "a write after a write");
        Ok(())
    });
}

#[test]
fn the_memory_of_a_dropped_buffer_waits_for_its_launches_on_other_queues() {
    alone(|| {
        let [slow, fast] = two_queues()?;
        let (input, mut out) = (fast.upload(&[1; 4])?, slow.zeros(4)?);
        Gate::close_briefly(&slow);
        sum::launch(&slow, 4, &input, &input, &mut out)?;
        drop(input);
        assert_eq!(fast.upload(&[9u32; 4])?.to_vec()?, [9; 4]);
        assert_eq!(out.to_vec()?, [2; 4]);
        Ok(())
    });
}

#[test]
fn pinned_transfers_return_at_once_and_their_memory_may_be_forgotten_or_dropped() {
    alone(|| {
        let [queue, _] = two_queues()?;
        let (mut source, mut sink) = (queue.pinned(4)?, queue.pinned(4)?);
        let (forgotten, mut dropped) = (queue.pinned(4)?, queue.pinned(4)?);
        let (mut buffer, mut other) = (queue.zeros(4)?, queue.upload(&[5u32; 4])?);
        source.write(&[1, 2, 3, 4])?;

        let gate = Gate::close(&queue);
        buffer.write_pinned(&source)?;
        add::launch(&queue, 4, 10, &mut buffer)?;
        buffer.read_pinned(&mut sink)?;
        other.write_pinned(&forgotten)?;
        std::mem::forget((forgotten, queue.finished()));
        gate.open();
        source.as_mut_slice()?.fill(0);
        assert_eq!(sink.as_slice()?, [11, 12, 13, 14]);

        Gate::close_briefly(&queue);
        buffer.read_pinned(&mut dropped)?;
        drop(dropped);
        assert_eq!(other.to_vec()?, [0; 4]);
        Ok(())
    });
}

#[test]
fn a_small_staged_write_neither_waits_for_the_queue_nor_keeps_its_slice() {
    crate::transfers::staged(|| {
        let [queue, _] = two_queues()?;
        let (mut data, mut buffer, mut copy) = ([1; 4], queue.zeros(4)?, queue.zeros(4)?);
        let gate = Gate::close(&queue);
        buffer.write(&data)?;
        sum::launch(&queue, 4, &buffer, &buffer, &mut copy)?;
        data.fill(5);
        buffer.write(&data)?;
        data.fill(9);
        gate.open();
        assert_eq!([copy.to_vec()?, buffer.to_vec()?], [[2; 4], [5; 4]]);
        Ok(())
    });
}

#[test]
fn a_future_is_pending_until_the_queue_is_done_and_then_wakes_its_task() {
    struct Notify(mpsc::Sender<()>);

    impl Wake for Notify {
        fn wake(self: Arc<Self>) {
            let _ = self.0.send(());
        }
    }

    alone(|| {
        let [queue, _] = two_queues()?;
        let mut data = queue.zeros(4)?;
        let (notify, woken) = mpsc::channel();
        let waker = Waker::from(Arc::new(Notify(notify)));
        let mut context = Context::from_waker(&waker);

        let gate = Gate::close(&queue);
        add::launch(&queue, 4, 3, &mut data)?;
        let mut finished = pin!(queue.finished());
        assert_eq!(finished.as_mut().poll(&mut context), Poll::Pending);
        assert!(woken.try_recv().is_err());
        gate.open();
        woken.recv_timeout(Duration::from_secs(60)).unwrap();
        assert_eq!(finished.poll(&mut context), Poll::Ready(Ok(())));
        assert_eq!(data.to_vec()?, [3; 4]);
        Ok(())
    });
}

#[test]
fn a_waker_may_block_on_the_device() {
    /// As an executor that polls a task where it is woken.
    struct Read(Buffer<u32>, mpsc::Sender<Result<Vec<u32>>>);

    impl Wake for Read {
        fn wake(self: Arc<Self>) {
            let _ = self.1.send(self.0.to_vec());
        }
    }

    alone(|| {
        let ([queue, _], (sender, results)) = (two_queues()?, mpsc::channel());
        let (mut data, gate) = (queue.zeros(4)?, Gate::close(&queue));
        let mut finished = pin!(queue.finished());
        add::launch(&queue, 4, 3, &mut data)?;
        let waker = Waker::from(Arc::new(Read(data, sender)));
        let mut context = Context::from_waker(&waker);
        assert_eq!(finished.as_mut().poll(&mut context), Poll::Pending);
        gate.open();
        let read = results.recv_timeout(Duration::from_secs(60)).unwrap();
        assert_eq!(read?, [3; 4]);
        Ok(())
    });
}

#[test]
fn futures_report_panics_and_pinned_memory_carries_them() -> Result<()> {
    let queue = device().new_queue()?;
    let (stray, mut out) = (queue.upload(&[9; 4])?, queue.zeros(4)?);
    gather::launch(&queue, 4, &stray, &stray, &mut out)?;
    let finished = queue.finished();
    let elsewhere = std::thread::spawn(|| block_on(finished));
    let panic = elsewhere.join().unwrap();
    assert!(matches!(panic, Err(Error::Panic(_))), "{panic:?}");
    block_on(queue.finished())?;

    out.fill(0)?;
    gather::launch(&queue, 4, &stray, &stray, &mut out)?;
    let (mut pinned, mut copy) = (queue.pinned(4)?, device().zeros(4)?);
    out.read_pinned(&mut pinned)?;
    copy.write_pinned(&pinned)?;
    assert!(matches!(block_on(pinned.ready()), Err(Error::Panic(_))));
    assert!(matches!(copy.to_vec(), Err(Error::Panic(_))));
    pinned.write(&[1; 4])?;
    copy.write_pinned(&pinned)?;
    assert_eq!(copy.to_vec()?, [1; 4]);
    queue.finish()
}

#[test]
fn a_loop_on_another_queue_does_not_hang_on_what_a_panic_left_behind() -> Result<()> {
    let [first, second] = two_queues()?;
    let (stray, mut cycle) = (first.upload(&[9; 4])?, first.upload(&[0, 2, 1, 1])?);
    let mut out = second.zeros(4)?;
    gather::launch(&first, 4, &stray, &stray, &mut cycle)?;
    depth::launch(&second, 4, &cycle, &mut out)?;
    assert!(matches!(out.to_vec(), Err(Error::Panic(it)) if it.kernel() == "gather"));
    first.finish()
}

#[test]
fn a_profile_has_the_name_and_time_of_each_launch() -> Result<()> {
    let (device, len) = (device(), 4096);
    let (zeros, mut data) = (device.zeros(len)?, device.zeros(len)?);
    let start = Instant::now();
    let ((), times) = device.profile(|timed| {
        gather::launch(timed, len, &zeros, &zeros, &mut data)?;
        add::launch(&device, len, 1, &mut data)?;
        add::launch(timed, len, 2, &mut data)
    })?;
    let [first, second] = &times[..] else {
        panic!("{times:?}")
    };
    assert_eq!([first.kernel, second.kernel], ["gather", "add"]);
    assert!(first.start.is_zero() && !first.duration.is_zero());
    assert!(first.duration <= second.start && second.start + second.duration <= start.elapsed());
    assert_eq!(data.to_vec()?, vec![3; len]);
    assert_eq!(device.profile(|_| Ok(7))?, (7, Vec::new()));
    Ok(())
}

/// An action, a queue, a buffer, and the distance to a second buffer.
type Step = (u8, usize, usize, usize);

fn follow_model(steps: &[Step]) -> Result<()> {
    let [a, b] = two_queues()?;
    let queues = [device(), a, b];
    let mut buffers: [Buffer<u32>; 3] = queues.each_ref().map(|it| it.zeros(4).unwrap());
    let (mut model, mut pinned) = ([0u32; 3], device().pinned(4)?);
    for (value, &(action, queue, to, step)) in (1..).zip(steps) {
        let (queue, from) = (&queues[queue], (to + step) % 3);
        let [out, input] = buffers.get_disjoint_mut([to, from]).unwrap();
        match action {
            0 => sum::launch(queue, 4, input, input, out)?,
            1 => out.copy_at(0, input, ..)?,
            2 => (input.read_pinned(&mut pinned)).and_then(|()| out.write_pinned(&pinned))?,
            3 => *out = queue.upload(&[value; 4])?,
            4 => out.fill(value)?,
            5 => (0..70).try_for_each(|_| add::launch(queue, 4, 1, out))?,
            6 => out.set_queue(queue)?,
            _ => assert_eq!(out.to_vec()?, [model[to]; 4]),
        }
        model[to] = match action {
            0 => model[from].wrapping_mul(2),
            1 | 2 => model[from],
            3 | 4 => value,
            5 => model[to].wrapping_add(70),
            _ => model[to],
        };
    }
    for (buffer, value) in buffers.iter().zip(model) {
        assert_eq!(buffer.to_vec()?, [value; 4]);
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn three_queues_give_the_results_of_one(
        steps in prop::collection::vec((0..8u8, 0..3usize, 0..3usize, 1..3usize), 0..50),
    ) {
        follow_model(&steps).unwrap();
    }
}
