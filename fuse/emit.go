package fuse

// emit adds the pass for a group. One that needs too many buffers is split, or has what it reads interleaved.
func (p *planner) emit(group []*task) {
	d := p.draft(group)
	isCompact := d.kernel.Kind() == Compact
	room := p.limits.Buffers - len(group)
	if isCompact || d.kernel.IsCarried() {
		room--
	}
	pass := p.bind(d, group, nearby)
	if len(pass.Reads) > room && len(group) > 1 && !isCompact {
		group[len(group)/2].why = whyBuffers
		p.emit(group[:len(group)/2])
		p.emit(group[len(group)/2:])
		return
	}
	for len(pass.Reads) > room {
		if !p.interleave(d) {
			pass = p.bind(d, group, anywhere)
			break
		}
		pass = p.bind(d, group, nearby)
	}
	if len(pass.Reads) > room { // one buffer can still be bound for each unit, both for loads and as a table
		p.readAsWords(d)
		pass = p.bind(d, group, anywhere)
	}
	p.addPass(pass)
}

func (p *planner) addPass(pass Pass) {
	if same := p.kernels[pass.Kernel.Key]; same != nil {
		pass.Kernel = same
	}
	p.kernels[pass.Kernel.Key] = pass.Kernel
	p.plan.Passes = append(p.plan.Passes, pass)
}

// emitAll adds the passes for all groups. Those of a relay come together, in place of the last.
func (p *planner) emitAll(groups [][]*task) {
	relays := map[relayKey][][]*task{}
	for _, group := range groups {
		if key := group[0].relay; key != (relayKey{}) {
			relays[key] = append(relays[key], group)
		}
	}
	for _, group := range groups {
		switch relay := relays[group[0].relay]; {
		case p.ctx.Err() != nil:
		case relay == nil:
			p.emit(group)
		case relay[len(relay)-1][0] == group[0] && !p.join(relay):
			for _, stage := range relay {
				p.emit(stage)
			}
		}
	}
}
