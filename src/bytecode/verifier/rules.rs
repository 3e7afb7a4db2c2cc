//! What each instruction needs of the frame, and what it leaves there (JVMS 4.10.1.9). Where control goes next is the
//! driver's business.

use super::Hierarchy;
use super::error::{Fault, Step, ensure};
use super::method::{Algorithm, Method};
use super::types::{Name, Type};
use crate::classfile::instruction::{Bytecode, Switch};
use crate::classfile::{BasicType, Kind, Tag, Version};

impl<'a, H: Hierarchy> Method<'_, 'a, H> {
    #[inline(always)]
    pub fn execute(&mut self, bytecode: Bytecode<'a>) -> Step {
        use Bytecode::*;
        const OBJECT: Type = Name::OBJECT.instance();
        match bytecode {
            Nop | Goto(_) => {}
            NullConst => self.push(Type::Null),
            IntConst(_) => self.push(Type::Int),
            LongConst(_) => self.push(Type::Long),
            FloatConst(_) => self.push(Type::Float),
            DoubleConst(_) => self.push(Type::Double),
            Ldc(index) | Ldc2(index) => {
                let constant = self.loadable(index, matches!(bytecode, Ldc2(_)))?;
                self.push(constant);
            }
            Load(kind, local) => self.push(self.read_local(kind, local)?),
            Store(Kind::Reference, local) => {
                let is_storable = |value: Type| value.is_reference() || matches!(value, Type::ReturnAddress(_));
                let value = self.pop_where("a reference", is_storable)?;
                self.write_local(Kind::Reference, local, value)?;
            }
            Store(kind, local) => {
                let value = self.pop(Type::of(kind))?;
                self.write_local(kind, local, value)?;
            }
            Increment(local, _) => _ = self.read_local(Kind::Int, local)?,
            ArrayLoad(element) => {
                let value = self.pop_element_place(element)?;
                self.push(value);
            }
            ArrayStore(element) => {
                self.pop(value_of(element))?;
                self.pop_element_place(element)?;
            }
            Stack(operation) => self.shuffle(operation)?,
            Binary(operation, kind) => {
                self.pop(if operation.is_shift() { Type::Int } else { Type::of(kind) })?;
                self.replace(Type::of(kind), Type::of(kind))?;
            }
            Negate(kind) => self.replace(Type::of(kind), Type::of(kind))?,
            Convert(from, to) => self.replace(Type::of(from), value_of(to))?,
            Compare(kind, _) => {
                self.pop(Type::of(kind))?;
                self.replace(Type::of(kind), Type::Int)?;
            }
            If(_, Kind::Reference, _) => _ = self.pop_where("a reference", Type::is_reference)?,
            If(..) => _ = self.pop(Type::Int)?,
            IfCompare(_, Kind::Reference, _) => (0..2).try_for_each(|_| self.pop_identity())?,
            IfCompare(..) => (0..2).try_for_each(|_| self.pop(Type::Int).map(drop))?,
            Jsr(_) | Ret(_) if self.algorithm == Algorithm::TypeChecking => return Err(Fault::new("Bad instruction")),
            Jsr(entry) => self.push(Type::ReturnAddress(entry as u16)),
            Ret(local) => _ = self.return_address(local)?,
            Switch(switch) => {
                self.check_switch(switch)?;
                self.pop(Type::Int)?;
            }
            Return(kind) => self.return_from_method(kind)?,
            GetStatic(index) | PutStatic(index) | GetField(index) | PutField(index) => {
                self.access_field(bytecode, index)?;
            }
            Invoke(kind, index) => self.invoke(kind, index)?,
            InvokeDynamic(index) => self.invoke_dynamic(index)?,
            New(index) => {
                self.instantiable(index)?;
                self.push(Type::Uninitialized(self.bci as u16));
            }
            NewArray(element) => self.replace(Type::Int, Type::Reference(1, Name::primitive(element)))?,
            NewReferenceArray(index) => {
                let array = self.array_of(index)?;
                self.replace(Type::Int, array)?;
            }
            NewMultiArray(index, dimensions) => {
                let array = self.multi_array(index, dimensions)?;
                (0..dimensions).try_for_each(|_| self.pop(Type::Int).map(drop))?;
                self.push(array);
            }
            ArrayLength => {
                self.pop_where("an array", |array| array.is_array() || array == Type::Null)?;
                self.push(Type::Int);
            }
            Throw => _ = self.pop(Name::THROWABLE.instance())?,
            CheckCast(index) | InstanceOf(index) => {
                let class = self.types.class_constant(index)?;
                self.replace(OBJECT, if matches!(bytecode, CheckCast(_)) { class } else { Type::Int })?;
            }
            MonitorEnter | MonitorExit => self.pop_identity()?,
        }
        self.check_stack_limit()
    }

    /// The checks of `execute` that need no frame (JVMS 4.9.1). They hold for unreachable code too.
    pub fn check_operands(&mut self, bytecode: Bytecode<'a>) -> Step {
        use Bytecode::*;
        match bytecode {
            Ldc(index) | Ldc2(index) => self.loadable(index, matches!(bytecode, Ldc2(_))).map(drop),
            Load(kind, local) | Store(kind, local) => self.local_index(kind, local).map(drop),
            Increment(local, _) | Ret(local) => self.local_index(Kind::Int, local).map(drop),
            Switch(switch) => self.check_switch(switch),
            GetStatic(index) | PutStatic(index) | GetField(index) | PutField(index) => {
                self.field(bytecode, index).map(drop)
            }
            Invoke(kind, index) => self.callee(kind, index).map(drop),
            InvokeDynamic(index) => self.call_site(index).map(drop),
            New(index) => self.instantiable(index).map(drop),
            NewReferenceArray(index) => self.array_of(index).map(drop),
            NewMultiArray(index, dimensions) => self.multi_array(index, dimensions).map(drop),
            CheckCast(index) | InstanceOf(index) => self.types.class_constant(index).map(drop),
            _ => Ok(()),
        }
    }

    #[inline]
    fn replace(&mut self, operand: Type, result: Type) -> Step {
        self.pop(operand)?;
        self.push(result);
        Ok(())
    }

    /// Pops an object to compare or lock. Only type checking lets it be uninitialised.
    fn pop_identity(&mut self) -> Step {
        match self.algorithm {
            Algorithm::TypeChecking => self.pop_where("a reference", Type::is_reference).map(drop),
            Algorithm::Inference => self.pop(Name::OBJECT.instance()).map(drop),
        }
    }

    /// Pops an index and an array with elements of this sort, and returns the type of an element.
    fn pop_element_place(&mut self, element: BasicType) -> Step<Type> {
        self.pop(Type::Int)?;
        let is_array_of = |array, element| array == Type::Reference(1, Name::primitive(element));
        let array = self.pop_where("an array of the instruction's element type", |array| match (element, array) {
            (_, Type::Null) => true,
            (BasicType::Reference, Type::Reference(dimensions, name)) => dimensions > name.is_primitive().into(),
            (BasicType::Byte, _) => is_array_of(array, BasicType::Byte) || is_array_of(array, BasicType::Boolean),
            _ => is_array_of(array, element),
        })?;
        Ok(match (element, array) {
            (BasicType::Reference, Type::Reference(dimensions, name)) => Type::Reference(dimensions - 1, name),
            (BasicType::Reference, _) => Type::Null,
            _ => value_of(element),
        })
    }

    fn return_from_method(&mut self, kind: Option<Kind>) -> Step {
        let Some(kind) = kind else {
            ensure!(self.result.is_none(), "Method expects a return value");
            let is_early = self.frame.this_uninitialized && self.is_constructor();
            ensure!(!is_early, "Constructor must call super() or this() before return");
            return Ok(());
        };
        let value = self.pop(Type::of(kind))?;
        let result = self.result.ok_or_else(|| Fault::new("Method does not expect a return value"))?;
        self.expect(value, result, "Bad return type")
    }

    /// The entry of the subroutine that a `ret` leaves.
    pub fn return_address(&self, local: u16) -> Step<u16> {
        match self.frame.local(local.into()) {
            Type::ReturnAddress(entry) => Ok(entry),
            _ => Err(Fault::new(format_args!("Register {local} does not contain return address"))),
        }
    }

    fn check_switch(&self, switch: Switch<'_>) -> Step {
        let padding = &self.code.bytecode[self.bci + 1..(self.bci + 1).next_multiple_of(4)];
        let is_padded = self.types.class.version.major >= Version::JAVA_7 || padding.iter().all(|&byte| byte == 0);
        ensure!(is_padded, "Nonzero padding byte in lookupswitch or tableswitch");
        ensure!(switch.cases().is_sorted_by(|(a, _), (b, _)| a < b), "Bad lookupswitch instruction");
        Ok(())
    }

    /// The type of the constant that `ldc` pushes.
    fn loadable(&mut self, index: u16, is_wide: bool) -> Step<Type> {
        let pool = self.types.pool;
        let constant = match pool.tag(index) {
            Some(Tag::Integer) => Some(Type::Int),
            Some(Tag::Float) => Some(Type::Float),
            Some(Tag::Long) => Some(Type::Long),
            Some(Tag::Double) => Some(Type::Double),
            Some(Tag::String) => Some(Name::STRING.instance()),
            Some(Tag::Class) if pool.major_version() >= Version::JAVA_5 => Some(Name::CLASS.instance()),
            Some(Tag::MethodHandle) => Some(Name::METHOD_HANDLE.instance()),
            Some(Tag::MethodType) => Some(Name::METHOD_TYPE.instance()),
            Some(Tag::Dynamic) => {
                pool.dynamic(index).and_then(|constant| self.types.signature(constant.descriptor).result)
            }
            _ => None,
        };
        constant
            .filter(|constant| constant.high_half().is_some() == is_wide)
            .ok_or_else(|| self.types.bad_constant(index))
    }

    fn instantiable(&mut self, index: u16) -> Step {
        ensure!(!self.types.class_constant(index)?.is_array(), "Illegal new instruction");
        Ok(())
    }

    fn array_of(&mut self, element: u16) -> Step<Type> {
        match self.types.class_constant(element)? {
            Type::Reference(dimensions, name) if dimensions < u8::MAX => Ok(Type::Reference(dimensions + 1, name)),
            _ => Err(Fault::new("Array with too many dimensions")),
        }
    }

    fn multi_array(&mut self, index: u16, dimensions: u8) -> Step<Type> {
        match self.types.class_constant(index)? {
            array @ Type::Reference(rank, _) if (1..=rank).contains(&dimensions) => Ok(array),
            _ => Err(Fault::new(format_args!("Illegal dimension in multianewarray instruction: {dimensions}"))),
        }
    }
}

/// What a value of a basic type is on the stack.
#[inline]
fn value_of(basic: BasicType) -> Type {
    basic.kind().map_or(Type::Top, Type::of)
}
