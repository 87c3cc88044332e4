const RUN_START = 0.0;

fn add_run(whole: Sums, run: Sums) -> Sums { return whole + run; }
