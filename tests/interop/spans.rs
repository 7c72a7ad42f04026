//! The `tracing` feature.

use std::fmt::{Debug, Write};
use std::sync::{Arc, Mutex};

use tracing::field::Field;
use tracing::span::{Attributes, Id as SpanId, Record};
use tracing::{Event, Metadata, Subscriber};
use typecl::prelude::*;
use typecl_tests::{Child, device};

/// Keeps a line for each new span.
#[derive(Default)]
struct Lines(Mutex<Vec<String>>);

impl Subscriber for Lines {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target() == "typecl"
    }

    fn new_span(&self, span: &Attributes<'_>) -> SpanId {
        let mut line = span.metadata().name().to_owned();
        span.record(&mut |field: &Field, value: &dyn Debug| {
            write!(line, " {field}={value:?}").unwrap();
        });
        self.0.lock().unwrap().push(line);
        SpanId::from_u64(1)
    }

    fn record(&self, _: &SpanId, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &SpanId, _: &SpanId) {}
    fn event(&self, _: &Event<'_>) {}
    fn enter(&self, _: &SpanId) {}
    fn exit(&self, _: &SpanId) {}
}

#[kernel]
fn negate(id: Id<1>, data: &mut [f32]) {
    data[id.x()] = -data[id.x()];
}

#[test]
fn builds_launches_and_copies_have_spans() {
    fn run() -> typecl::Result<Vec<f32>> {
        let device = device();
        let mut data = device.upload(&[1.0f32, 2.0])?;
        negate::launch(&device, 2, &mut data)?;
        negate::launch(&device, 2, &mut data)?;
        data.copy_within(..1, 1)?;
        data.to_vec()
    }

    Child::new(|| {
        let lines = Arc::new(Lines::default());
        tracing::subscriber::set_global_default(lines.clone()).unwrap();
        assert_eq!(run(), Ok(vec![1.0; 2]));
        let (launch, build) = (
            r#"launch kernel="negate" items=2"#,
            r#"build kernel="negate""#,
        );
        let expected = [
            "upload bytes=8",
            launch,
            build,
            launch,
            "copy",
            "download bytes=8",
        ];
        assert_eq!(*lines.0.lock().unwrap(), expected);
    })
    .run();
}
