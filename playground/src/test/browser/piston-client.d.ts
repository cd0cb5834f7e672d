declare module "piston-client" {
  export default function piston(options: { server: string }): {
    execute(language: string, code: string, options: object): Promise<object>;
  };
}
