// What math.js uses of ../vendor/temml.js.
interface TemmlNode {
  attributes?: Record<string, string>;
  style?: Record<string, string>;
  children?: TemmlNode[];
  toNode(): Node;
}

interface TemmlOptions {
  displayMode: boolean;
  wrap: string;
  throwOnError: boolean;
  trust: boolean;
  maxExpand: number;
  maxSize: number[];
}

interface Window {
  temml: { __renderToMathMLTree(tex: string, options: TemmlOptions): TemmlNode };
}
