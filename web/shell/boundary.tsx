// Keeps a fault in one page from blanking the whole workspace.

import { Component, type ReactNode } from "react";
import { Problem } from "../ui/states.tsx";

interface Props {
  /** Going elsewhere clears the fault. */
  place: string;
  children: ReactNode;
}

export class Boundary extends Component<Props, { error: unknown }> {
  override state = { error: null as unknown };

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error };
  }

  override componentDidUpdate(before: Props): void {
    if (before.place !== this.props.place && this.state.error) this.setState({ error: null });
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <div className="absent">
        <Problem error={this.state.error} />
      </div>
    );
  }
}
