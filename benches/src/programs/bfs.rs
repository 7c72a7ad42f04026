//! A breadth-first search of a random graph, with one launch and one read for each level.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use typecl::ocl;
use typecl::prelude::*;

use super::{Race, Twin};
use crate::Result;
use crate::opencl::{Floats, allocate, build, upload};

const UNSEEN: u32 = u32::MAX;

#[derive(Clone, Copy, DeviceType)]
struct Node(u32);

#[derive(Clone, Copy, DeviceType)]
struct Graph<'a> {
    offsets: &'a [u32],
    edges: &'a [Node],
}

#[device]
impl Graph<'_> {
    fn neighbours(&self, Node(node): Node) -> impl Iterator<Item = Node> {
        let node = node as usize;
        self.edges[self.offsets[node] as usize..self.offsets[node + 1] as usize]
            .iter()
            .copied()
    }
}

#[kernel]
#[allow(clippy::too_many_arguments)]
fn expand(
    id: Id<1>,
    offsets: &[u32],
    edges: &[Node],
    frontier: &[Node],
    depth: u32,
    levels: &[AtomicU32],
    next: &mut [Node],
    count: &AtomicU32,
) {
    let graph = Graph { offsets, edges };
    for node in graph.neighbours(frontier[id.x()]) {
        let level = &levels[node.0 as usize];
        if level.load(Relaxed) == UNSEEN
            && level
                .compare_exchange(UNSEEN, depth, Relaxed, Relaxed)
                .is_ok()
        {
            next[count.fetch_add(1, Relaxed) as usize] = node;
        }
    }
}

/// The distance of each node from the first.
fn on_host(graph: Graph<'_>) -> Vec<u32> {
    let mut levels = vec![UNSEEN; graph.offsets.len() - 1];
    let mut queue = VecDeque::from([(Node(0), 0)]);
    while let Some((node, depth)) = queue.pop_front() {
        if levels[node.0 as usize] == UNSEEN {
            levels[node.0 as usize] = depth;
            queue.extend(graph.neighbours(node).map(|it| (it, depth + 1)));
        }
    }
    levels
}

pub fn run(race: &mut Race<'_>) -> Result {
    let (device, nodes) = (race.device, race.by_device(1 << 22, 1 << 18));
    let mut offsets = vec![0];
    (0..nodes).for_each(|at| offsets.push(offsets[at] + fastrand::u32(1..16)));
    let edges = Vec::from_iter((0..offsets[nodes]).map(|_| Node(fastrand::u32(..nodes as u32))));
    let expected = on_host(Graph {
        offsets: &offsets,
        edges: &edges,
    });

    let c_graph = [
        upload(device, &offsets)?,
        upload(device, &Vec::from_iter(edges.iter().map(|it| it.0)))?,
    ];
    let c_levels = allocate(device, nodes)?;
    let twins = [64, 256].map(|group| twin(device, &c_graph, &c_levels, group));

    let (offsets, edges) = (device.upload(&offsets)?, device.upload(&edges)?);
    let (mut frontier, mut next) = (device.zeros(nodes)?, device.zeros(nodes)?);
    let (levels, mut count) = (RefCell::new(device.zeros(nodes)?), device.zeros(1)?);
    let ours = || {
        let levels = &mut *levels.borrow_mut();
        levels.fill(UNSEEN)?;
        levels.fill_range(..1, 0)?;
        frontier.fill_range(..1, Node(0))?;
        let (mut len, mut depth) = (1, 0);
        while len > 0 {
            depth += 1;
            count.fill(0)?;
            expand::launch(
                device, len, &offsets, &edges, &frontier, depth, levels, &mut next, &mut count,
            )?;
            len = count.to_vec()?[0];
            std::mem::swap(&mut frontier, &mut next);
        }
        Ok(())
    };
    race.run(
        &nodes.to_string(),
        Box::new(ours),
        || Ok(levels.borrow().to_vec()? == expected),
        twins.into_iter().collect::<Result<_>>()?,
        |_| Ok(super::take(&c_levels)? == expected),
    )
}

#[allow(unsafe_code)]
fn twin<'a>(
    device: &Device,
    [offsets, edges]: &'a [ocl::Buffer<u32>; 2],
    levels: &'a ocl::Buffer<u32>,
    group: usize,
) -> Result<Twin<'a>> {
    let program = build(device, include_str!("bfs.cl"), Floats::Strict)?;
    let (mut frontier, mut next) = (
        allocate::<u32>(device, levels.len())?,
        allocate::<u32>(device, levels.len())?,
    );
    let count = allocate::<u32>(device, 1)?;
    let mut kernel = ocl::Kernel::builder();
    kernel
        .program(&program)
        .name("bfs")
        .queue(device.ocl_queue()?.clone());
    kernel
        .arg(offsets)
        .arg(edges)
        .arg(&frontier)
        .arg(0u32)
        .arg(0u32);
    let kernel = kernel.arg(levels).arg(&next).arg(&count).build()?;
    let run = move || {
        levels.cmd().fill(UNSEEN, None).enq()?;
        levels.cmd().fill(0, Some(1)).enq()?;
        frontier.cmd().fill(0, Some(1)).enq()?;
        let (mut len, mut depth) = ([1u32], 0u32);
        while len[0] > 0 {
            depth += 1;
            count.cmd().fill(0, None).enq()?;
            kernel.set_arg(2, &frontier)?;
            kernel.set_arg(3, len[0])?;
            kernel.set_arg(4, depth)?;
            kernel.set_arg(6, &next)?;
            let grid = (len[0] as usize).next_multiple_of(group);
            // SAFETY: the edges are nodes, and each node enters a frontier once.
            unsafe {
                kernel
                    .cmd()
                    .global_work_size(grid)
                    .local_work_size(group)
                    .enq()?
            };
            count.read(&mut len[..]).enq()?;
            std::mem::swap(&mut frontier, &mut next);
        }
        Ok(())
    };
    Ok(Twin {
        floats: Floats::Strict,
        group: group.to_string(),
        run: Box::new(run),
    })
}
